//! The forms of `target` and `target_data`, and the choice of a device.

use std::num::ParseIntError;

use omp_tests::with_env;

use crate::{DEVICES, assert_panics, everywhere, is_present, on_each_device};

#[omp::enable]
fn runs_on_host() -> bool {
    #[omp::target]
    {
        omp::is_initial_device()
    }
}

#[test]
fn a_region_runs_on_the_default_device() {
    everywhere(|| assert_eq!(runs_on_host(), omp::default_device() == omp::initial_device()));
}

#[test]
fn without_a_device_a_region_runs_on_the_host_unless_offload_is_mandatory() {
    with_env(&[("OMP_EMULATED_DEVICES", "1"), ("OMP_TARGET_OFFLOAD", " Disabled ")], || assert!(runs_on_host()));
    with_env(&[("OMP_EMULATED_DEVICES", "0"), ("OMP_TARGET_OFFLOAD", "default")], || {
        assert_eq!(runs_on_host(), omp::num_devices() == 0);
    });
    with_env(&[("OMP_EMULATED_DEVICES", "0"), ("OMP_TARGET_OFFLOAD", "MANDATORY")], || match omp::num_devices() {
        0 => assert_panics(&["regions.rs", "OMP_TARGET_OFFLOAD", "no device"], runs_on_host),
        _ => assert!(!runs_on_host()),
    });
}

#[test]
#[omp::enable]
fn if_and_device_choose_where_a_region_runs() {
    with_env(&DEVICES, || {
        let on = |condition: bool, device: usize| {
            #[omp::target(if(condition), device(device))]
            {
                omp::is_initial_device()
            }
        };
        assert_eq!([on(true, 1), on(false, 1), on(true, omp::initial_device())], [false, true, true]);
        assert_panics(&["regions.rs", "no device 99"], || on(true, 99));
        assert!(on(false, 99));
    });
}

#[test]
#[omp::enable]
fn each_device_has_its_own_data() {
    with_env(&DEVICES, || {
        let mut a = vec![1];
        omp::target_enter_data!(device(0), map(to: a));
        a[0] = 2;
        omp::target_enter_data!(device(1), map(to: a));
        a[0] = 3;
        let read = |device| {
            #[omp::target(device(device))]
            {
                a[0]
            }
        };
        assert_eq!([read(0), read(1), read(omp::initial_device())], [1, 2, 3]);
    });
}

#[test]
#[omp::enable]
fn a_region_yields_its_value() {
    everywhere(|| {
        let x = 6;
        let pair = #[omp::target]
        {
            (x * 7, [0.5f32; 3])
        };
        #[omp::target]
        let maybe = u8::try_from(x).ok();
        assert_eq!((pair, maybe), ((42, [0.5; 3]), Some(6)));
    });
}

#[test]
#[omp::enable]
fn a_closure_launches_at_each_call() {
    everywhere(|| {
        let mut y = vec![0.0; 3];
        let mut launch = #[omp::target]
        || y[0] += 1.0;
        launch();
        launch();
        let mut set = #[omp::target]
        |at: usize, value: f64| std::mem::replace(&mut y[at], value);
        assert_eq!([set(2, 5.0), set(2, 6.0)], [0.0, 5.0]);
        assert_eq!(y, [2.0, 0.0, 6.0]);
    });
}

#[test]
#[omp::enable]
fn a_panic_in_a_kernel_copies_nothing_back() {
    on_each_device(|| {
        let mut a = vec![1, 2];
        let mut write = #[omp::target]
        |at: usize| {
            a[0] += 10;
            a[at] = 0;
        };
        assert_panics(&["regions.rs", "index is 2"], || write(2));
        write(1);
        assert_eq!(a, [11, 0]);
    });
}

#[omp::enable]
fn add_parsed(total: &mut [i32], words: &[&str]) -> Result<usize, ParseIntError> {
    #[omp::target_data(map(tofrom: total))]
    for (count, word) in words.iter().enumerate() {
        if *word == "stop" {
            return Ok(count);
        }
        let value: i32 = word.parse()?;
        #[omp::target]
        {
            total[0] += value;
        }
    }
    Ok(words.len())
}

#[test]
fn data_comes_back_on_return_and_on_an_error() {
    everywhere(|| {
        let mut total = [0];
        assert_eq!(add_parsed(&mut total, &["1", "2"]), Ok(2));
        assert_eq!(add_parsed(&mut total, &["10", "stop", "7"]), Ok(1));
        assert!(add_parsed(&mut total, &["100", "x", "7"]).is_err());
        assert_eq!(total, [113]);
    });
}

#[test]
#[omp::enable]
fn data_comes_back_on_break_and_continue() {
    everywhere(|| {
        let (mut count, label) = (0, String::from("moved once"));
        let last = 'outer: loop {
            for round in 0.. {
                #[omp::target_data(map(count))]
                {
                    #[omp::target]
                    {
                        count += 1;
                    }
                    match round {
                        0 => continue,
                        1 => {}
                        _ if count < 5 => break,
                        _ => break 'outer label,
                    }
                }
            }
        };
        assert_eq!((count, last.as_str()), (6, "moved once"));
    });
}

#[test]
#[omp::enable]
fn a_panic_in_a_data_region_unmaps_and_leaves_the_host_intact() {
    on_each_device(|| {
        let mut a = vec![1; 4];
        assert_panics(&["stop"], || {
            #[omp::target_data(map(tofrom: a))]
            {
                #[omp::target]
                a.fill(2);
                assert!(a.is_empty(), "stop");
            }
        });
        assert!(a == [1; 4] && !is_present(&a));
    });
}

#[test]
#[omp::enable]
fn a_jump_that_a_macro_hides_is_no_silent_loss() {
    macro_rules! leave_if {
        ($condition:expr) => {
            if $condition {
                return;
            }
        };
    }
    on_each_device(|| {
        let mut a = vec![1];
        assert_panics(&["`a` cannot be copied back", "macro"], || {
            #[omp::target_data(map(tofrom: a))]
            {
                #[omp::target]
                a.fill(2);
                leave_if!(a.len() == 1);
            }
        });
    });
}

#[test]
#[omp::enable]
fn host_threads_launch_and_update_at_once() {
    on_each_device(|| {
        let (table, device) = (vec![3u64; 4096], omp::default_device());
        #[omp::target_data(map(to: table))]
        std::thread::scope(|threads| {
            for thread in 1..=4 {
                let table = &table;
                threads.spawn(move || {
                    for _ in 0..20 {
                        let mut sum = 0;
                        omp::target_update!(device(device), to(table));
                        #[omp::target(device(device))]
                        {
                            sum += thread * table[..64].iter().sum::<u64>();
                        }
                        assert_eq!(sum, thread * 3 * 64);
                    }
                });
            }
        });
    });
}
