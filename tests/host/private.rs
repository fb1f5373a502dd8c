//! `private`, `firstprivate`, `lastprivate`, `linear` and `default`.

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn private_starts_from_default_and_leaves_the_original() {
    on_each_team(|| {
        let (mut scratch, mut t, mut a) = (vec![9], 5, vec![0; 20]);
        #[omp::parallel_for(private(scratch, t))]
        for i in 0..20 {
            assert!(scratch.is_empty());
            t = 2 * i;
            scratch.push(t);
            a[i] = scratch.pop().unwrap();
        }
        assert_eq!((scratch, t, a), (vec![9], 5, table(20, |i| 2 * i)));
    });
}

#[test]
#[omp::enable]
fn private_takes_variables_declared_without_a_value() {
    on_each_team(|| {
        let (mut j, mut sum, id);
        let x: f64;
        let mut a = [0.0; 10];
        #[omp::parallel_for(private(j, sum, x))]
        for i in 0..10 {
            (j, sum) = (0, 0.0);
            x = i as f64;
            while j < i {
                sum += x;
                j += 1;
            }
            a[i] = sum;
        }
        #[omp::parallel(private(id))]
        {
            id = omp::thread_num();
            assert!(id < omp::num_threads());
        }
        assert_eq!(a[9], 81.0);
    });
}

#[test]
#[omp::enable]
fn a_private_variable_of_a_region_lasts_across_its_loops() {
    on_each_team(|| {
        let (mut mine, mut total) = (0, 0);
        let mut t;
        #[omp::parallel(private(mine, t))]
        {
            #[omp::for_loop(nowait)]
            for i in 0..100 {
                t = i + 1;
                mine += t;
            }
            #[omp::critical]
            {
                total += mine;
            }
        }
        assert_eq!((mine, total), (0, 5050));
    });
}

#[test]
#[omp::enable]
fn firstprivate_clones_once_for_each_thread() {
    on_each_team(|| {
        let (mut seen, offset, mut firsts, mut a) = (vec![7], 2, 0, vec![0; 66]);
        #[omp::parallel_for(firstprivate(seen, offset), reduction(+: firsts), schedule(static))]
        for i in 0..64 {
            firsts += usize::from(seen == [7]);
            seen.push(i);
            a[i + offset] = i;
        }
        assert_eq!((seen, firsts, a[65]), (vec![7], omp::max_threads(), 63));
    });
}

#[omp::enable]
fn last_square(n: usize, mut x: usize) -> usize {
    #[omp::parallel_for(lastprivate(x), schedule(dynamic))]
    for i in 0..n {
        x = i * i;
    }
    x
}

#[test]
#[omp::enable]
fn lastprivate_takes_the_last_iteration() {
    on_each_team(|| {
        assert_eq!((last_square(10, 5), last_square(0, 5)), (81, 5));
        let (mut path, mut corner) = (String::from("/"), (0, 0));
        #[omp::parallel]
        {
            #[omp::for_loop(firstprivate(path), lastprivate(path, corner), collapse(2))]
            for i in 0..3 {
                for j in 0..4 {
                    path.truncate(1);
                    path += &format!("{i}/{j}");
                    corner = (i, j);
                }
            }
            assert_eq!(corner, (2, 3));
        }
        assert_eq!(path, "/2/3");
    });
}

#[test]
#[omp::enable]
fn conditional_lastprivate_takes_the_last_assignment() {
    on_each_team(|| {
        let (mut found, mut never) = (0, 77);
        #[omp::parallel_for(lastprivate(conditional: found, never), schedule(dynamic, 3))]
        for i in 0..100 {
            if i % 13 == 5 {
                found = i;
            }
            if found > 100 {
                never = i;
            }
        }
        assert_eq!((found, never), (96, 77));
    });
}

#[test]
#[omp::enable]
fn linear_follows_the_iteration() {
    on_each_team(|| {
        let (mut j, mut down, mut a) = (1, 100, vec![0; 20]);
        #[omp::parallel_for(linear(j: 2), linear(down: -3), schedule(dynamic))]
        for i in 0..20 {
            a[i] = j as i32 + down;
            j += 2;
            down -= 3;
        }
        assert_eq!((j, down, a), (41usize, 40, table(20, |i| 101 - i as i32)));
    });
}

#[test]
#[omp::enable]
fn a_linear_variable_gives_a_window() {
    on_each_team(|| {
        let (mut j, mut packed) = (0, vec![0; 10]);
        #[omp::parallel_for(linear(j))]
        for i in (0..20).step_by(2) {
            packed[j] = i;
            j += 1;
        }
        assert_eq!((j, packed), (10, table(10, |j| 2 * j)));
    });
}

#[test]
#[omp::enable]
fn default_applies_to_what_no_clause_lists() {
    const SCALE: usize = 3;
    on_each_team(|| {
        let (n, mut t, mut a) = (10, 1, vec![0; 10]);
        #[omp::parallel_for(default(none), shared(a, n), private(t))]
        for i in 0..n {
            t = SCALE * i + n;
            a[i] = t;
        }
        #[omp::parallel(default(firstprivate), shared(a))]
        {
            t += n;
            #[omp::for_loop]
            for i in 0..n {
                a[i] += t;
            }
        }
        #[omp::parallel(default(private))]
        {
            assert_eq!(t, 0);
            t += 1;
        }
        assert_eq!((t, a), (1, table(10, |i| 3 * i + 21)));
    });
}

#[test]
#[omp::enable]
fn a_private_variable_may_be_a_checked_subscript() {
    on_each_team(|| {
        let (n, mut a) = (6, vec![0; 36]);
        let (mut j, mut k) = (0, 0);
        #[omp::parallel_for(private(j, k), disjoint(a))]
        for i in 0..n {
            j = 0;
            while j < n {
                k = i * n + j;
                a[k] = k;
                j += 1;
            }
        }
        assert_eq!((j, k, a), (0, 0, table(36, |k| k)));
    });
}
