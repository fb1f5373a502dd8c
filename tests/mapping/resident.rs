//! Data that stays on a device, while the program moves, swaps and drops what it was mapped from.

use crate::{assert_panics, everywhere, is_present, on_each_device};

#[omp::enable]
fn increment(values: &mut [u32]) {
    #[omp::target]
    values.iter_mut().for_each(|value| *value += 1);
}

#[test]
#[omp::enable]
fn only_the_last_reference_copies_back() {
    on_each_device(|| {
        let mut a = vec![0; 3];
        omp::target_enter_data!(map(to: a));
        omp::target_enter_data!(map(to: a));
        #[omp::target_data(map(tofrom: a))]
        increment(&mut a);
        omp::target_exit_data!(map(from: a));
        assert!(a == [0; 3] && is_present(&a));
        omp::target_exit_data!(map(from: a));
        assert!(a == [1; 3] && !is_present(&a));
        omp::target_exit_data!(map(from: a));
        omp::target_update!(from(a));
        assert_eq!(a, [1; 3]);
    });
}

#[test]
#[omp::enable]
fn a_mapping_follows_its_allocation() {
    everywhere(|| {
        let (mut a, mut b) = (vec![10], vec![20, 30]);
        #[omp::target_data(map(tofrom: a, b))]
        {
            increment(&mut a);
            std::mem::swap(&mut a, &mut b);
            increment(&mut b);
        }
        assert_eq!((&a[..], &b[..]), (&[20, 30][..], &[12][..]));

        omp::target_enter_data!(map(to: a));
        let mut moved = Box::new(a);
        increment(&mut moved);
        omp::target_exit_data!(map(from: *moved));
        assert_eq!(*moved, [21, 31]);
    });
}

#[test]
#[omp::enable]
fn a_buffer_that_was_replaced_is_left_alone() {
    on_each_device(|| {
        let mut a = vec![1; 1000];
        #[omp::target_data(map(tofrom: a))]
        {
            increment(&mut a);
            a = vec![7; 2];
        }
        assert_eq!(a, [7; 2]);
    });
}

#[test]
#[omp::enable]
fn an_entry_of_another_type_is_never_seen() {
    on_each_device(|| {
        let bytes = vec![0xff_u8; 8];
        omp::target_enter_data!(map(to: bytes));
        let address = bytes.as_ptr().addr();
        // Collecting reuses the allocation.
        let flags: Vec<bool> = bytes.into_iter().map(|_| false).collect();
        assert_eq!(flags.as_ptr().addr(), address);
        assert!(!is_present(&flags));
        assert!(
            #[omp::target]
            {
                flags.iter().all(|flag| !flag)
            }
        );
    });
}

#[test]
#[omp::enable]
fn a_view_of_another_type_cannot_lose_what_a_kernel_wrote() {
    on_each_device(|| {
        let mut words = vec![0u32; 2];
        #[omp::target_data(map(tofrom: words))]
        {
            increment(&mut words);
            let bytes: &[u8] = bytemuck::cast_slice(&words);
            assert_panics(&["`bytes`", "mapped as `u32`"], || {
                #[omp::target]
                {
                    bytes[0]
                }
            });
        }
        assert_eq!(words, [1, 1]);
    });
}

#[test]
#[omp::enable]
fn text_never_comes_from_resident_bytes() {
    on_each_device(|| {
        let mut bytes = b"text".to_vec();
        #[omp::target_data(map(to: bytes))]
        {
            #[omp::target]
            bytes.fill(0xff);
            let text = str::from_utf8(&bytes).unwrap();
            assert_eq!(
                #[omp::target]
                {
                    text.chars().next()
                },
                Some('t')
            );
        }
    });
}

#[test]
#[omp::enable]
fn a_vec_that_grew_in_place_is_an_error() {
    on_each_device(|| {
        let mut a = Vec::with_capacity(4);
        a.push(1);
        omp::target_enter_data!(map(to: a));
        a.push(2);
        assert_panics(&["`a` is only partly mapped"], || omp::target_update!(to(a)));
        omp::target_exit_data!(map(delete: a[..1]));
        assert!(!is_present(&a[..1]));
    });
}

#[test]
#[omp::enable]
fn an_iterator_maps_each_row() {
    on_each_device(|| {
        let mut rows = vec![vec![0; 2]; 3];
        omp::target_enter_data!(map(iterator(k = 0..2), to: rows[k]));
        assert_eq!(rows.iter().map(|row| is_present(row)).collect::<Vec<_>>(), [true, true, false]);
        rows[..2].iter_mut().for_each(|row| increment(row));
        omp::target_update!(from(iterator(k = 0..2): rows[k][k..=k]));
        omp::target_exit_data!(map(iterator(k = 0..2), release: rows[k]));
        assert_eq!(rows, [[1, 0], [0, 1], [0, 0]]);
        assert!(!is_present(&rows[0]));
    });
}
