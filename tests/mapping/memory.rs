//! Device addresses, and the device memory routines.

use crate::{DEVICES, assert_panics, everywhere, is_present, on_each_device};

#[test]
#[omp::enable]
fn a_region_uses_allocated_memory_as_a_slice() {
    everywhere(|| {
        let mut squares = omp::target_alloc::<usize>(5, omp::default_device()).unwrap();
        omp::target_memcpy(squares.slice_mut(..2), &[100, 200]);
        #[omp::target_teams_loop(is_device_ptr(squares))]
        for (i, square) in squares.iter_mut().enumerate() {
            *square += i * i;
        }
        assert_eq!(squares.to_vec(), [100, 201, 4, 9, 16]);
        let tail = squares.slice(3..);
        assert_eq!(
            #[omp::target(has_device_addr(tail))]
            {
                tail.iter().sum::<usize>()
            },
            25
        );
    });
}

#[test]
#[omp::enable]
fn use_device_addr_gives_the_copy_that_kernels_see() {
    everywhere(|| {
        let (mut a, b) = (vec![1; 4], vec![7, 8]);
        #[omp::target_data(map(tofrom: a), map(to: b))]
        {
            let address = #[omp::target]
            {
                a.as_ptr().addr()
            };
            #[omp::target_data(use_device_addr(a[2..]), use_device_ptr(b))]
            {
                assert_eq!((a.as_ptr().addr(), a.device()), (address + 8, omp::default_device()));
                omp::target_memcpy(&mut a, &b);
                #[omp::target(has_device_addr(a))]
                a.swap(0, 1);
            }
        }
        assert_eq!(a, [1, 1, 8, 7]);
    });
}

#[test]
#[omp::enable]
fn device_memory_is_checked_against_its_use() {
    omp_tests::with_env(&DEVICES, || {
        let (unmapped, memory) = (vec![0u8], omp::target_alloc::<u8>(2, 0).unwrap());
        let read = |device| {
            #[omp::target(device(device), is_device_ptr(memory))]
            {
                memory[1]
            }
        };
        assert_panics(&["`memory` is on device 0", "device 1"], || read(1));
        assert_panics(&["`memory` is on device 0"], || read(omp::initial_device()));
        assert_panics(&["`unmapped` has no device address"], || {
            #[omp::target_data(use_device_ptr(unmapped))]
            unmapped.len()
        });
        assert_panics(&["has 3 elements", "source 2"], || omp::target_memcpy(&mut [0; 3], &memory));
        assert_panics(&["shared borrow"], || omp::target_memcpy(memory.slice(..), &[1, 2]));
        assert_eq!(read(0), 0);
    });
}

#[test]
fn running_out_of_memory_is_an_error_and_the_device_goes_on() {
    everywhere(|| {
        for len in [1 << 55, usize::MAX] {
            let error = omp::target_alloc::<u64>(len, omp::default_device()).unwrap_err();
            assert!(error.to_string().contains("out of memory"), "{error}");
        }
        assert!(omp::target_alloc::<u64>(0, omp::default_device()).unwrap().to_vec().is_empty());
    });
}

#[test]
fn memcpy_goes_between_devices_and_by_rectangles() {
    omp_tests::with_env(&DEVICES, || {
        let [mut first, mut second] = [0, 1].map(|device| omp::target_alloc::<u16>(6, device).unwrap());
        omp::target_memcpy_rect(first.slice_mut(1..), 3, &[1, 2, 0, 0, 3, 4], 4, [2, 2]);
        omp::target_memcpy(&mut second, &first);
        assert_eq!(second.to_vec(), [0, 1, 2, 0, 3, 4]);
        assert_panics(&["do not fit the destination"], || omp::target_memcpy_rect(&mut first, 3, &[0; 9], 3, [3, 3]));
    });
}

#[test]
#[omp::enable]
fn associated_memory_outlasts_the_directives() {
    on_each_device(|| {
        let (mut a, device) = (vec![5; 2], omp::default_device());
        omp::target_associate_ptr(&a, omp::target_alloc::<i32>(2, device).unwrap());
        #[omp::target(map(tofrom: a))]
        {
            a[1] += 1;
        }
        omp::target_exit_data!(map(delete: a));
        assert_eq!(omp::mapped_ptr(&a[1..], device).unwrap().to_vec(), [1]);
        assert_eq!(omp::target_disassociate_ptr(&mut a, device).unwrap().to_vec(), [0, 1]);
        assert!(a == [5; 2] && !is_present(&a) && omp::mapped_ptr(&a, device).is_none());
    });
}

#[test]
#[ignore = "needs ptxsim, whose memory can be made small"]
#[omp::enable]
fn a_device_that_is_nearly_full_refuses_a_map_and_still_reduces() {
    omp_tests::with_env(&[("PTXSIM_MEMORY", "2000000"), ("OMP_TARGET_OFFLOAD", "mandatory")], || {
        let (mut bins, mut large) = (vec![0; 2], vec![1u8; 3 << 20]);
        let overflow = #[omp::target(map(bins, large))]
        || (bins[0], large[0]) = (7, 7);
        assert_panics(&["`large` cannot be mapped", "out of memory"], overflow);
        #[omp::target_teams_loop(reduction(+: bins))]
        for i in 0..10 {
            bins[i % 2] += 1;
        }
        assert_eq!((bins, large[0]), (vec![5, 5], 1));
    });
}
