//! `requires!`

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use omp::__private::atomic::DefaultOrder;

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
fn the_image_records_the_clauses() {
    if let Some(output) = omp_tests::with_env(&[("OMP_DISPLAY_ENV", "verbose")], || _ = omp::num_devices()) {
        let listing = String::from_utf8_lossy(&output.stderr);
        assert!(
            listing.contains("requires unified_address") && !listing.contains("requires unified_shared"),
            "{listing}"
        );
    }
}
