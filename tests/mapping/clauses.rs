//! Map types and modifiers on `target`, and its other data clauses.

use crate::{assert_panics, everywhere, is_present, on_each_device};

#[test]
#[omp::enable]
fn each_map_type_copies_its_own_way() {
    on_each_device(|| {
        let [mut to, mut from, mut both, mut scratch] = [1, 2, 3, 4].map(|value| vec![value]);
        let seen = #[omp::target(map(to: to), map(from: from), map(tofrom: both), map(alloc: scratch))]
        {
            [&mut to, &mut from, &mut both, &mut scratch].map(|a| std::mem::replace(&mut a[0], 9))
        };
        assert_eq!(seen, [1, 0, 3, 0]);
        assert_eq!([to[0], from[0], both[0], scratch[0]], [1, 9, 9, 4]);
    });
}

#[test]
#[omp::enable]
fn clauses_that_name_one_item_add_up() {
    everywhere(|| {
        let (mut a, mut b) = (1, 2);
        #[omp::target(map(to: a) map(tofrom: a, b))]
        {
            a += 5;
            b += 5;
        }
        assert_eq!((a, b), (6, 7));
    });
}

#[test]
#[omp::enable]
fn the_default_map_type_accepts_what_cannot_change() {
    everywhere(|| {
        let (owned, unused) = (vec![1, 2], [0u8; 3]);
        let borrowed = &owned[..];
        #[omp::target_data(map(owned, borrowed[1..]))]
        let sum = #[omp::target(map(owned, borrowed, unused))]
        {
            owned[0] + borrowed[1]
        };
        assert_eq!(sum, 3);
    });
}

#[test]
#[omp::enable]
fn present_data_is_copied_only_with_always() {
    on_each_device(|| {
        let mut a = vec![1];
        #[omp::target_data(map(to: a))]
        {
            a[0] = 2;
            assert_eq!(
                #[omp::target(map(to: a))]
                {
                    a[0]
                },
                1
            );
            assert_eq!(
                #[omp::target(map(always, to: a))]
                {
                    a[0]
                },
                2
            );
            #[omp::target(map(tofrom: a))]
            a.fill(3);
            assert_eq!(a, [2]);
            #[omp::target(map(always, close, from: a))]
            {}
            assert_eq!(a, [3]);
        }
    });
}

#[test]
#[omp::enable]
fn present_refuses_what_is_not_mapped_and_undoes_the_rest() {
    on_each_device(|| {
        let (a, missing) = (vec![1], vec![2]);
        let read = || {
            #[omp::target(map(present, to: missing))]
            {
                missing[0]
            }
        };
        assert_panics(&["clauses.rs", "`missing` is not on the device"], read);
        assert_panics(&["`missing`"], || omp::target_update!(to(present: missing)));
        assert_panics(&["`missing`"], || omp::target_enter_data!(map(to: a), map(present, to: missing)));
        assert!(!is_present(&a));
        #[omp::target_data(map(to: missing))]
        assert_eq!(read(), 2);
    });
}

#[test]
#[omp::enable]
fn private_and_firstprivate_leave_the_original() {
    everywhere(|| {
        let (mut blank, mut copied, mut table) = (5, 6, vec![7]);
        let unset;
        let seen = #[omp::target(private(blank, unset), firstprivate(copied, table))]
        {
            unset = 10u8;
            blank += 1;
            copied += 1;
            table[0] += 1;
            (blank, copied, table[0], unset)
        };
        assert_eq!((seen, blank, copied, table[0]), ((1, 7, 8, 10), 5, 6, 7));
    });
}

#[test]
#[omp::enable]
fn firstprivate_takes_the_host_value_of_present_data() {
    on_each_device(|| {
        let mut x = 1;
        #[omp::target_data(map(to: x))]
        {
            x = 2;
            assert_eq!(
                (
                    #[omp::target]
                    {
                        x
                    },
                    #[omp::target(firstprivate(x))]
                    {
                        x
                    }
                ),
                (1, 2)
            );
        }
    });
}

#[test]
#[omp::enable]
fn defaultmap_applies_by_category() {
    on_each_device(|| {
        let (mut scalar, mut array, mut behind) = (1, [1; 2], [1; 2]);
        let pointer = &mut behind[..];
        #[omp::target(defaultmap(to: scalar), defaultmap(from: aggregate), defaultmap(tofrom: pointer))]
        {
            array[0] += scalar;
            pointer[0] += scalar;
            scalar = 0;
        }
        assert_eq!((scalar, array, behind), (1, [1, 0], [2, 1]));

        let read = || {
            #[omp::target(defaultmap(present: aggregate), defaultmap(none: pointer))]
            {
                array[0] + scalar
            }
        };
        assert_panics(&["`array` is not on the device"], read);
        #[omp::target_data(map(to: array))]
        assert_eq!(read(), 2);
    });
}

#[test]
#[omp::enable]
fn defaultmap_firstprivate_copies_on_the_host_too() {
    everywhere(|| {
        let (mut scalar, mut array) = (1, vec![1]);
        #[omp::target(defaultmap(firstprivate: scalar))]
        {
            scalar += 1;
            array[0] += scalar;
        }
        #[omp::target(defaultmap(firstprivate))]
        array.fill(0);
        #[omp::target(defaultmap(none), map(array), map(to: scalar))]
        {
            array[0] += scalar;
        }
        assert_eq!((scalar, array[0]), (1, 4));
    });
}

#[test]
#[omp::enable]
fn predefined_allocators_need_no_heap() {
    use omp::allocators::{LOW_LAT_MEM, THREAD_MEM};
    everywhere(|| {
        let mut x = 4;
        let sum = #[omp::target(uses_allocators(LOW_LAT_MEM), firstprivate(x), allocate(THREAD_MEM: x))]
        {
            #[omp::allocate(allocator(LOW_LAT_MEM), align(128))]
            let mut row = [x; 4];
            x += 1;
            row[0] = x;
            (row.iter().sum::<i32>(), std::hint::black_box(row.as_ptr()).addr() % 128)
        };
        assert_eq!((sum, x), ((17, 0), 4));
    });
}
