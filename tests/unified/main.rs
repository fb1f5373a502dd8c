//! `requires!(unified_shared_memory)`, which holds for a whole program and so needs one of its own.

omp::requires!(unified_shared_memory);

#[test]
#[omp::enable]
fn kernels_use_host_data_in_place_unless_close() {
    omp_tests::with_env(&[("OMP_EMULATED_DEVICES", "1"), ("OMP_TARGET_OFFLOAD", "mandatory")], || {
        for device in 0..omp::num_devices() {
            let mut rows = vec![vec![1, 2]];
            let host = rows[0].as_ptr().addr();
            let mut write = #[omp::target(device(device), map(to: rows))]
            || {
                rows[0][1] = 3;
                rows[0].as_ptr().addr()
            };
            if !omp::target_is_accessible(&host, device) {
                assert!(omp_tests::panic_message(write).contains("requires `unified_shared_memory`"));
                continue;
            }
            assert_eq!((write(), rows[0][1]), (host, 3));
            let copy = #[omp::target(device(device), map(close, to: rows))]
            {
                rows[0].as_ptr().addr()
            };
            assert_ne!(copy, host);
        }
    });
}
