//! A function from `macro_rules!` whose own variables are spelt like those that it is given.

use omp_tests::on_each_team;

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
