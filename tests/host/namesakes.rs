//! Different things of one name: the variables of `macro_rules!` and of its caller, items, and a user's methods.

use std::cmp::max;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

struct Pair {
    k: usize,
    other: usize,
}

macro_rules! with_namesake {
    ($k:ident) => {
        #[test]
        #[omp::enable]
        fn arrays_keep_their_own_elements() {
            on_each_team(|| {
                let (mut $k, mut k) = (vec![0; 3], vec![5; 3]);
                #[omp::parallel_for]
                for i in 0..3 {
                    $k[i] += i;
                    k[i] += 2;
                }
                #[omp::parallel_for(disjoint($k[2 - k]))]
                for k in 0..3 {
                    $k[2 - k] += 10 * k;
                }
                assert_eq!(($k, k), (vec![20, 11, 2], vec![7; 3]));
            });
        }

        #[test]
        #[omp::enable]
        fn a_clause_lists_only_one() {
            on_each_team(|| {
                let (mut $k, mut k) = (1, 5);
                #[omp::parallel_for(reduction(+: $k))]
                for _ in 0..4 {
                    $k += k;
                }
                #[omp::parallel_for(firstprivate($k))]
                for _ in 0..2 {
                    #[omp::critical]
                    {
                        k += $k;
                    }
                }
                #[omp::target]
                {
                    $k = k - $k;
                }
                assert_eq!(($k, k), (26, 47));
            });
        }

        #[omp::enable]
        fn difference($k: usize, Pair { k, other }: Pair) -> (Pair, String) {
            let mut sum = 0;
            #[omp::parallel_for(reduction(+: sum))]
            for i in 0..other {
                sum += k - $k + usize::from(matches!(i, k if k > $k));
            }
            (Pair { k, other: sum }, format!("{k} {}", $k))
        }

        #[omp::enable]
        fn calls_the_function($k: usize) -> usize {
            let mut sum = k();
            #[omp::parallel_for(reduction(+: sum))]
            for k in 0..4 {
                sum += k * $k;
            }
            sum
        }
    };
}
with_namesake!(k);

fn k() -> usize {
    100
}

#[test]
fn parameters_fields_and_format_strings_follow() {
    let (Pair { k, other }, text) = difference(2, Pair { k: 5, other: 4 });
    assert_eq!((k, other, &*text), (5, 13, "5 2"));
}

#[test]
fn an_item_keeps_its_name() {
    assert_eq!(calls_the_function(2), 112);
}

macro_rules! with_label_and_function {
    ($label:lifetime, $function:ident) => {
        #[test]
        #[omp::enable]
        fn a_variable_does_not_hide_the_callers_function() {
            let mut max = 0;
            #[omp::parallel_for(reduction(max: max))]
            $label: for i in 0..9 {
                for j in 0..9 {
                    if i + j > 10 {
                        continue $label;
                    }
                    max = $function(max, i * j);
                }
            }
            assert_eq!(max, 25);
        }
    };
}
with_label_and_function!('rows, max);

const WIDTH: usize = 1;
const SHIFT: i32 = 0;

#[test]
#[omp::enable]
fn a_constant_in_the_body_hides_the_one_outside() {
    on_each_team(|| {
        let (x, mut rows, mut sum) = (table(12, |i| i), vec![0; 12], 0);
        #[omp::parallel_for]
        for i in 0..4 {
            const WIDTH: usize = 3;
            for j in 0..WIDTH {
                rows[i * WIDTH + j] = x[i + WIDTH];
            }
        }
        assert_eq!(rows, table(12, |it| it / 3 + 3));
        assert_panics("the len is 12", || {
            #[omp::parallel_for(reduction(+: sum))]
            for i in 0..12 {
                const SHIFT: i32 = 3000;
                sum += x[(i + SHIFT) as usize];
            }
        });
        assert_panics("does not depend on", || {
            #[omp::taskgroup]
            {
                #[omp::task(depend(out: rows[WIDTH]))]
                {
                    const WIDTH: usize = 2;
                    rows[WIDTH] = 0;
                }
            }
        });
        assert_eq!((sum, rows[WIDTH], SHIFT), (0, 3, 0));
    });
}

mod physics {
    #[expect(non_upper_case_globals)]
    pub const g: usize = 10;
}

#[test]
#[omp::enable]
fn an_import_in_the_body_hides_a_variable_unless_it_is_a_module() {
    let (g, mut min, physics, mut sum) = (1, 0, 100, 0);
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..4 {
        use self::physics::{self, g};
        use std::cmp::min;
        sum += min(i, 2) * g + physics::g * physics;
    }
    min += g;
    assert_eq!((sum, min), (4050, 1));
    let mut cmp = 0;
    #[omp::parallel_for(reduction(max: cmp))]
    for i in 0..4 {
        use std::cmp;
        cmp = cmp::max(cmp, i);
    }
    assert_eq!(cmp, 3);
}

#[omp::threadprivate]
static OFFSET: i32 = 2;

macro_rules! mirror {
    ($variable:ident) => {
        let $variable = 7 - $variable;
    };
}

#[test]
#[omp::enable]
fn a_narrow_subscript_follows_statics_and_macros() {
    let (x, mut sum) = (table(12, |i| i), 0);
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..4 {
        sum += x[(i + OFFSET) as usize];
    }
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..4i32 {
        mirror!(i);
        sum += x[(i + 1) as usize];
    }
    assert_eq!(sum, 14 + 26);
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Counter(usize);

impl Counter {
    fn exp(&mut self) -> usize {
        self.0 += 1;
        self.0
    }

    fn clamp(&mut self, most: usize) {
        self.0 = self.0.min(most);
    }
}

#[test]
#[omp::enable]
fn a_method_with_a_standard_name_may_write() {
    let (rows, mut counters) = (table(11, |i| vec![i; 10]), [Counter(0); 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        let (mut counter, mut sum) = (Counter(0), 0);
        for j in 0..10 {
            sum += rows[counter.exp()][j];
        }
        counters[i].0 = sum;
    }
    assert_eq!(counters, [Counter(55); 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        counters[i].clamp(i);
    }
    assert_eq!(counters, [Counter(0), Counter(1)]);
}

#[test]
#[omp::enable]
fn a_module_that_only_a_construct_names_hides_no_variable() {
    let mut time = [0; 3];
    {
        use std::time;
        #[omp::parallel_for]
        for i in 0..3 {
            time[i] = time::Duration::from_secs(i as u64).as_millis();
        }
    }
    assert_eq!(time, [0, 1000, 2000]);
}

#[test]
#[omp::enable]
fn a_module_that_only_an_import_names_hides_no_variable() {
    let mut time = [0; 3];
    {
        use std::time;
        use time::{Duration as Seconds, Instant};
        let start = Instant::now();
        #[omp::parallel_for]
        for i in 0..3 {
            time[i] = (start + Seconds::from_secs(i as u64) - start).as_secs();
        }
    }
    assert_eq!(time, [0, 1, 2]);
}
