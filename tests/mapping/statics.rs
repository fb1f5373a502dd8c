//! `declare_target` statics and functions.

use crate::{assert_panics, everywhere, on_each_device};

#[omp::declare_target]
static COUNT: u32 = 10;

mod tables {
    #[omp::declare_target(enter)]
    pub static WEIGHTS: [f64; 4] = [1.0, 2.0, 3.0, 4.0];
}

#[omp::declare_target(link)]
static LINKED: [u8; 3] = [1, 2, 3];

#[omp::declare_target(device_type(nohost))]
static ON_DEVICE: i32 = -1;

#[omp::declare_target(device_type(host))]
fn on_host() -> i32 {
    1
}

#[omp::enable]
fn count() -> u32 {
    COUNT += 1;
    COUNT
}

#[test]
#[omp::enable]
fn each_device_starts_from_the_initial_value() {
    on_each_device(|| {
        COUNT = 99;
        assert_eq!(
            [
                #[omp::target]
                {
                    count()
                },
                #[omp::target]
                {
                    count()
                },
                COUNT
            ],
            [11, 12, 99]
        );
        omp::target_update!(from(COUNT));
        assert_eq!(COUNT, 12);
        assert_eq!(
            #[omp::target(map(COUNT))]
            {
                count()
            },
            13
        );
        assert_eq!(
            #[omp::target(map(always, tofrom: COUNT))]
            {
                count()
            },
            13
        );
        assert_eq!(COUNT, 13);
    });
}

#[test]
#[omp::enable]
fn updates_keep_the_copies_in_step() {
    everywhere(|| {
        tables::WEIGHTS[1] = 20.0;
        omp::target_update!(to(tables::WEIGHTS[1..2]));
        omp::target_exit_data!(map(delete: tables::WEIGHTS));
        assert_eq!(
            #[omp::target]
            {
                tables::WEIGHTS.iter().sum::<f64>()
            },
            28.0
        );
    });
}

#[test]
#[omp::enable]
fn a_linked_static_is_on_a_device_only_while_it_is_mapped() {
    on_each_device(|| {
        let bump = || {
            #[omp::target]
            {
                LINKED[0] += 1
            }
        };
        LINKED[0] = 5;
        bump();
        assert_eq!(LINKED[0], 6);
        #[omp::target_data(map(to: LINKED))]
        {
            bump();
            assert_eq!(
                (
                    #[omp::target]
                    {
                        LINKED[0]
                    },
                    LINKED[0]
                ),
                (7, 6)
            );
        }
        assert_eq!(
            #[omp::target]
            {
                LINKED[0]
            },
            6
        );
    });
}

#[test]
#[omp::enable]
fn device_type_says_where_an_item_exists() {
    on_each_device(|| {
        assert_eq!(
            (
                #[omp::target]
                {
                    ON_DEVICE
                },
                on_host()
            ),
            (-1, 1)
        );
        assert_panics(&["`ON_DEVICE` does not exist here"], || ON_DEVICE);
        assert_panics(&["`on_host` does not exist here"], || {
            #[omp::target]
            {
                on_host()
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_conflicting_borrow_panics_and_leaves_the_static_usable() {
    everywhere(|| {
        assert_panics(&["`COUNT` is already borrowed"], || {
            #[omp::target]
            {
                let before = &COUNT;
                before.is_power_of_two() || count() > 0 && before.is_power_of_two()
            }
        });
        assert_eq!(
            #[omp::target]
            {
                count()
            },
            11
        );
    });
}

#[omp::declare_target]
static RAMP: [usize; 4] = [0; 4];

#[test]
#[omp::enable]
fn loops_run_over_a_static() {
    everywhere(|| {
        let mut sum = 0;
        #[omp::target_teams_loop]
        for (i, step) in RAMP.iter_mut().enumerate() {
            *step = i;
        }
        #[omp::target_teams_loop(reduction(+: sum))]
        for step in RAMP.iter() {
            sum += step;
        }
        assert_eq!(sum, 6);
    });
}

#[omp::declare_target]
static CALLS: [u32; 2] = [0; 2];

#[omp::enable]
fn count_call(parity: usize) -> u32 {
    #[omp::atomic(capture)]
    {
        let earlier = CALLS[parity];
        CALLS[parity] += 1;
        earlier
    }
}

#[test]
#[omp::enable]
fn a_function_that_many_threads_call_updates_a_static_atomically() {
    everywhere(|| {
        let mut sum = 0;
        #[omp::target_teams_loop(reduction(+: sum))]
        for i in 0..100 {
            sum += count_call(i % 2);
        }
        assert_eq!(sum, 49 * 50);
    });
}
