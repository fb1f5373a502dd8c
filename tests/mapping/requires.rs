//! `requires!`

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use omp::__private::{atomic::DefaultOrder, mapping, site::Site};

omp::requires!(unified_address, dynamic_allocators, atomic_default_mem_order(acq_rel));

mod elsewhere {
    pub fn default_order() -> std::sync::atomic::Ordering {
        omp::__private::atomic::DefaultOrder.__omp_orders().update
    }
}

#[test]
#[omp::enable]
fn the_default_memory_order_applies_to_its_module() {
    let orders = DefaultOrder.__omp_orders();
    assert_eq!([orders.read, orders.write, orders.update], [Acquire, Release, AcqRel]);
    assert_eq!(elsewhere::default_order(), Relaxed);
    let mut x = 0;
    #[omp::atomic(write)]
    x = 2;
    #[omp::atomic]
    x += 1;
    #[omp::atomic(read)]
    let seen = x;
    assert_eq!(seen, 3);
}

#[test]
#[omp::enable]
fn unified_shared_memory_uses_host_data_in_place_unless_close() {
    omp_tests::with_env(&crate::DEVICES, || {
        // This is all that the clause expands to. Stated here, it would hold for every test in this program.
        mapping::require_unified_memory(&Site { directive: "requires", file: file!(), line: line!() });
        omp::set_default_device(omp::num_devices() - 1);
        let mut rows = vec![vec![1, 2]];
        let host = rows[0].as_ptr().addr();
        let address = #[omp::target(map(to: rows))]
        {
            rows[0][1] = 3;
            rows[0].as_ptr().addr()
        };
        assert_eq!((address, rows[0][1]), (host, 3));
        assert_ne!(
            #[omp::target(map(close, to: rows))]
            {
                rows[0].as_ptr().addr()
            },
            host
        );
        assert!(omp::target_is_accessible(&rows, omp::default_device()));
    });
}
