//! A dependence is a borrow: of fields, elements and ranges.

use omp_tests::panic_message;

use crate::{dawdle, everywhere};

fn add(from: &[u64], to: &mut [u64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += from);
}

#[omp::enable]
fn pascal(tiles: &mut [Vec<Vec<u64>>]) {
    for i in 1..tiles.len() {
        for j in 1..tiles[i].len() {
            #[omp::task(depend(in: tiles[i - 1][j], tiles[i][j - 1]), depend(out: tiles[i][j]))]
            {
                tiles[i][j].clear();
                tiles[i][j].extend(&tiles[i - 1][j]);
                add(&tiles[i][j - 1], &mut tiles[i][j]);
            }
        }
    }
}

#[test]
fn one_call_borrows_several_elements() {
    everywhere(|| {
        let mut tiles = vec![vec![vec![1; 3]; 8]; 8];
        pascal(&mut tiles);
        assert_eq!(tiles[7][7], [3432; 3]);
    });
}

#[test]
#[omp::enable]
fn ranges_are_ordered_wherever_they_overlap() {
    everywhere(|| {
        let mut a = vec![1u64; 12];
        #[omp::task(depend(out: a[..8]))]
        {
            dawdle();
            a[..8].fill(2);
        }
        #[omp::task(depend(inout: a[6..=9]))]
        for k in 6..10 {
            a[k] *= 10;
        }
        #[omp::task(depend(in: a[4:4]), depend(inout: a[8..]))]
        for half in 0..2 {
            add(&a[4 + 2 * half..6 + 2 * half], &mut a[8 + 2 * half..10 + 2 * half]);
        }
        omp::taskwait!();
        assert_eq!(a[5..], [2, 20, 20, 12, 12, 21, 21]);
    });
}

#[test]
#[omp::enable]
fn the_places_of_a_task_may_coincide() {
    everywhere(|| {
        let mut a = [1u64, 2, 3, 4];
        for i in 0..4usize {
            let before = i.saturating_sub(1);
            #[omp::task(depend(in: a[before]), depend(inout: a[i]))]
            {
                a[i] += a[before].pow(1);
            }
        }
        #[omp::task(depend(in: a[0..4]), depend(out: a[1..3]))]
        for k in 1..3 {
            a[k] = a[k - 1] + a[k + 1];
        }
        omp::taskwait!();
        assert_eq!(a, [2, 9, 20, 11]);
    });
}

#[test]
#[omp::enable]
fn an_element_is_found_after_the_task_that_moves_it() {
    everywhere(|| {
        let mut rows = vec![Vec::new(), vec![5]];
        #[omp::task(depend(out: rows[0]))]
        {
            dawdle();
            rows[0] = vec![1; 1000];
        }
        #[omp::task(depend(inout: rows[0][999]), depend(in: rows[1]))]
        {
            rows[0][999] += rows[1][0];
        }
        assert_eq!((rows.len(), rows[1][0]), (2, 5));
        assert_eq!((rows[0].len(), rows[0][999]), (1000, 6));
    });
}

#[derive(Default)]
struct Model {
    cells: Box<[(u32, u32)]>,
    total: u32,
    steps: usize,
}

#[omp::enable]
impl Model {
    fn step(&mut self) {
        for i in 0..self.steps {
            #[omp::task(depend(inout: self.cells[i].0), firstprivate(i))]
            {
                self.cells[i].0 = self.cells[i].1 + 1;
            }
            #[omp::task(depend(in: self.cells[i]), depend(inout: self.total))]
            {
                self.total += self.cells[i].0;
            }
        }
    }
}

#[test]
fn fields_are_separate_variables() {
    everywhere(|| {
        let mut model = Model { cells: [(0, 1), (0, 2), (0, 3)].into(), steps: 3, ..Model::default() };
        model.step();
        assert_eq!(model.total, 9);
    });
}

#[omp::enable]
fn through_references(count: &mut u64, values: &mut [u64]) {
    #[omp::task(depend(inout: count, values))]
    {
        *count += 1;
        add(&[10, 20], values);
    }
    #[omp::task(depend(inout: *count), depend(in: values[1]))]
    {
        *count += values[1];
    }
    add(&[1], values);
}

#[test]
fn a_reference_stands_for_what_it_refers_to() {
    everywhere(|| {
        let (mut count, mut values) = (0, [1, 2]);
        through_references(&mut count, &mut values);
        assert_eq!((count, values), (23, [12, 22]));
    });
}

#[test]
#[omp::enable]
fn a_variable_of_the_loop_gets_its_own_dependences() {
    everywhere(|| {
        let (mut pairs, mut total) = ([[0; 2]; 5], 0);
        #[omp::task(depend(out: total))]
        {
            total = 100;
        }
        for (i, pair) in pairs.iter_mut().enumerate() {
            #[omp::task(depend(out: pair[0]))]
            {
                pair[0] = i;
            }
            #[omp::task(depend(in: pair[0]), depend(inout: total))]
            {
                total += pair[0];
            }
        }
        omp::taskwait!();
        assert_eq!(total, 110);
    });
}

#[omp::enable]
fn children(a: &mut [u64], reach: usize) {
    #[omp::task(depend(inout: a[0..4]))]
    {
        for k in 0..reach {
            #[omp::task(depend(inout: a[k]), depend(in: a[k.max(1) - 1]))]
            {
                a[k] += a[k.max(1) - 1];
            }
        }
        omp::taskwait!();
        a[0] = a[3];
    }
}

#[test]
fn a_child_borrows_only_what_its_parent_holds() {
    everywhere(|| {
        let mut a = [1; 6];
        children(&mut a, 4);
        assert_eq!(a, [5, 3, 4, 5, 1, 1]);
        assert!(panic_message(|| children(&mut a, 5)).contains("a part of `a` that it does not depend on"));
    });
}

#[omp::enable]
fn touch(grid: &mut [[u64; 2]], read: usize, written: usize, other: usize) {
    #[omp::task(depend(in: grid[0]), depend(out: grid[1]))]
    {
        grid[written][0] = grid[read][0];
    }
    #[omp::task(depend(in: grid[other]), depend(out: grid[2]))]
    add(&grid[other], &mut grid[2]);
}

#[test]
fn a_wrong_dependence_names_the_variable() {
    everywhere(|| {
        let message = |read, written, other| panic_message(|| touch(&mut [[0; 2]; 3], read, written, other));
        assert!(message(2, 1, 0).contains("a part of `grid` that it does not depend on"));
        assert!(message(1, 0, 0).contains("writes a part of `grid` that it may only read"));
        assert!(message(0, 1, 2).contains("two parts of `grid` that overlap"));
        assert!(message(0, 1, 3).contains("the len of `grid` is 3 but the index is 3"));
    });
}

#[test]
#[omp::enable]
fn sections_of_two_axes_are_ordered_by_their_rows() {
    const N: usize = 8;
    const BS: usize = 4;
    let (a, b) = (vec![vec![1.0; N]; N], vec![vec![2.0; N]; N]);
    let mut c = vec![vec![0.0f64; N]; N];
    #[omp::parallel]
    #[omp::single]
    for i in (0..N).step_by(BS) {
        for j in (0..N).step_by(BS) {
            for k in (0..N).step_by(BS) {
                #[omp::task(depend(in: a[i:BS][k:BS], b[k:BS][j:BS]), depend(inout: c[i:BS][j:BS]))]
                for ii in i..i + BS {
                    for jj in j..j + BS {
                        for kk in k..k + BS {
                            c[ii][jj] += a[ii][kk] * b[kk][jj];
                        }
                    }
                }
            }
        }
    }
    assert_eq!(c[7][7], 16.0);
}

#[test]
#[omp::enable]
fn buffers_change_roles_after_each_wait() {
    let (mut u, mut v) = (vec![1.0; 64], vec![0.0; 64]);
    #[omp::parallel]
    #[omp::single]
    for _ in 0..4 {
        for b in 0..4usize {
            let (lo, hi) = (b * 16, b * 16 + 16);
            #[omp::task(depend(in: u[lo.saturating_sub(1)..(hi + 1).min(64)]), depend(out: v[lo..hi]))]
            for i in lo.max(1)..hi.min(u.len() - 1) {
                v[i] = 0.5 * (u[i - 1] + u[i + 1]);
            }
        }
        omp::taskwait!();
        std::mem::swap(&mut u, &mut v);
    }
    assert_eq!(u[32], 1.0);
}

#[test]
#[omp::enable]
fn elements_that_are_not_primitive_update_each_other() {
    everywhere(|| {
        let (mut z, mut text) = ([num_complex::Complex::new(1, 1); 3], ["a", "b", "c"].map(String::from));
        for i in 1..3 {
            #[omp::task(depend(in: z[i - 1], text[i - 1]), depend(inout: z[i], text[i]))]
            {
                z[i] -= z[i - 1].conj() * 2;
                text[i] += &text[i - 1];
            }
        }
        assert_eq!((z[2].re, z[2].im, text[2].as_str()), (3, 7, "cba"));
    });
}
