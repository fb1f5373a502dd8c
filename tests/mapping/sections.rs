//! Array sections in maps and updates.

use crate::{assert_panics, everywhere, is_present, on_each_device};

#[test]
#[omp::enable]
fn subscripts_count_from_the_whole_array() {
    everywhere(|| {
        let (a, mut b): (Vec<_>, _) = ((0..10).collect(), [0; 10]);
        let (lo, hi) = (4, 7);
        let len = #[omp::target(map(to: a[lo..hi]), map(from: b[lo:3]))]
        {
            b[lo..hi].copy_from_slice(&a[lo..hi]);
            b[5] += a[6];
            a.len()
        };
        assert_eq!((len, b), (10, [0, 0, 0, 0, 4, 11, 6, 0, 0, 0]));
    });
}

#[test]
#[omp::enable]
fn an_index_outside_the_section_panics() {
    everywhere(|| {
        let mut a = [0; 10];
        let mut write = #[omp::target(map(a[4..7]))]
        |at: usize| a[at] = 1;
        assert_panics(&["index 3 of `a`", "section"], || write(3));
        assert_panics(&["index 7 of `a`"], || write(7));
        write(6);
        assert_eq!(a.iter().sum::<i32>(), a[6]);
        assert_panics(&["uses all of `a`", "`a[4..7]`"], || {
            #[omp::target(map(to: a[4..7]))]
            {
                a.iter().sum::<i32>()
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_section_must_lie_in_its_array() {
    everywhere(|| {
        let (a, rows) = (vec![0; 10], vec![[0; 4]; 2]);
        assert_panics(&["`a` has 10 elements", "8..12"], || {
            #[omp::target(map(to: a[8:4]))]
            {
                a[8]
            }
        });
        assert_panics(&["`a` has 10 elements"], || omp::target_update!(to(a[..=usize::MAX])));
        assert_panics(&["`a`", "stride of 0"], || omp::target_update!(to(a[(0..4).step_by(a[0])])));
        assert_panics(&["`rows`", "contiguous"], || omp::target_enter_data!(map(to: rows[0:2][0:3])));
        assert_eq!(
            #[omp::target(map(to: rows[1:1][0:4], a[10..]))]
            {
                rows[1][3]
            },
            0
        );
    });
}

#[test]
#[omp::enable]
fn an_implicit_map_takes_the_section_that_is_present() {
    on_each_device(|| {
        let mut a = vec![1; 12];
        for lo in [0, 4, 8] {
            #[omp::target_data(map(tofrom: a[lo..lo + 4]))]
            {
                #[omp::target]
                for i in lo..lo + 4 {
                    a[i] += lo;
                }
                assert_panics(&["of `a` lies outside the section"], || {
                    #[omp::target]
                    {
                        a[(lo + 4) % 12]
                    }
                });
            }
        }
        assert_eq!(a, [1, 1, 1, 1, 5, 5, 5, 5, 9, 9, 9, 9]);
    });
}

#[omp::enable]
fn reverse(a: &mut [i32]) {
    #[omp::target]
    a.reverse();
}

#[test]
#[omp::enable]
fn a_callee_joins_a_present_section_with_the_rest() {
    everywhere(|| {
        let mut a = vec![1, 2, 3, 4];
        #[omp::target_data(map(tofrom: a[..2]))]
        {
            reverse(&mut a[..2]);
            reverse(&mut a);
        }
        assert_eq!(a, [4, 3, 1, 2]);
    });
}

#[test]
#[omp::enable]
fn a_kernel_cannot_span_sections_that_were_entered_separately() {
    on_each_device(|| {
        let mut samples = vec![1; 8];
        omp::target_enter_data!(map(to: samples[..4]));
        omp::target_enter_data!(map(to: samples[4..]));
        assert_panics(&["`samples` spans 2 sections"], || {
            #[omp::target]
            for i in 0..8 {
                samples[i] = 0;
            }
        });
        assert_panics(&["`samples` is only partly mapped"], || {
            omp::target_exit_data!(map(release: samples[4..]));
            #[omp::target(map(to: samples))]
            {}
        });
        omp::target_exit_data!(map(from: samples[..4]));
        assert!(samples == [1; 8] && !is_present(&samples[..1]));
    });
}

#[test]
#[omp::enable]
fn a_whole_and_its_part_have_their_own_map_types() {
    on_each_device(|| {
        let mut a = vec![1; 4];
        #[omp::target(map(from: a[1..3]), map(to: a))]
        a.iter_mut().for_each(|value| *value += 1);
        assert_eq!(a, [1, 2, 2, 1]);
    });
}

#[test]
#[omp::enable]
fn updates_take_strides_and_rectangles() {
    on_each_device(|| {
        let (mut line, mut grid, mut rows) = (vec![0; 8], [[0; 4]; 3], vec![vec![0; 3]; 2]);
        #[omp::target_data(map(to: line, grid, rows))]
        {
            #[omp::target]
            line.iter_mut().chain(grid.as_flattened_mut()).chain(rows.iter_mut().flatten()).for_each(|it| *it = 1);
            omp::target_update!(from(line[1:3:3], grid[1..][1..3], rows[..][2]));
            assert_eq!(line, [0, 1, 0, 0, 1, 0, 0, 1]);
            assert_eq!(grid, [[0; 4], [0, 1, 1, 0], [0, 1, 1, 0]]);
            assert_eq!(rows, [[0, 0, 1]; 2]);

            omp::target_update!(to(line[(0..4).step_by(2)], grid[(0..3).step_by(2)][(0..4).step_by(3)]));
            omp::target_update!(from(line, grid));
            assert_eq!(line, [0, 1, 0, 1, 1, 1, 1, 1]);
            assert_eq!(grid, [[0, 1, 1, 0], [1; 4], [0, 1, 1, 0]]);
        }
    });
}

fn add(into: &mut [i32], values: &[i32]) {
    into.iter_mut().zip(values).for_each(|(into, value)| *into += value);
}

#[omp::enable]
fn add_twice(n: usize, into: &mut [i32], values: &[i32]) {
    #[omp::target(map(to: values[0:n]), map(tofrom: into[0:n]))]
    {
        add(into, values);
        for (i, value) in (0..n).zip(values) {
            into[i] += value;
        }
    }
}

#[test]
fn a_slice_whose_start_is_mapped_can_be_passed_on() {
    everywhere(|| {
        let mut sums = [0; 3];
        add_twice(2, &mut sums, &[1, 2, 3]);
        assert_eq!(sums, [2, 4, 0]);
    });
}
