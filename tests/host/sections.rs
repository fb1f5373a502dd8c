//! `sections`.

use omp_tests::on_each_team;

#[test]
#[omp::enable]
fn each_section_holds_what_it_writes() {
    on_each_team(|| {
        let (input, mut a, mut b, mut parts) = ([3, 1, 2], Vec::new(), 0, [0; 2]);
        #[omp::parallel_sections]
        {
            #[omp::section]
            {
                a.extend(input);
                a.sort_unstable();
                parts[0] = 1;
            }
            #[omp::section]
            for x in input {
                b += x;
            }
            #[omp::section]
            {
                parts[1] = 2;
            }
        }
        assert_eq!((a, b, parts), (vec![1, 2, 3], 6, [1, 2]));
    });
}

#[test]
#[omp::enable]
fn data_clauses_follow_the_order_of_the_sections() {
    on_each_team(|| {
        let (mut sum, mut last, mut set, mut log, mut base) = (0, 0, 0, Vec::new(), 10);
        #[omp::parallel]
        {
            #[omp::sections(reduction(+: sum), lastprivate(last), lastprivate(conditional: set), firstprivate(base))]
            {
                sum += 1;
                last = 1;
                #[omp::section]
                {
                    base = base.min(10);
                    sum += base;
                    set = 2;
                    #[omp::critical]
                    log.push(2);
                }
                #[omp::section]
                {
                    last = 3;
                    #[omp::critical]
                    log.push(3);
                }
            }
            assert_eq!((sum, last, set, log.len()), (11, 3, 2, 2));
        }
    });
}

#[omp::enable]
fn quicksort(a: &mut [u32]) {
    if a.len() < 2 {
        return;
    }
    let middle = a.len() / 2;
    a.select_nth_unstable(middle);
    let (low, high) = a.split_at_mut(middle);
    #[omp::parallel_sections(if(middle > 8))]
    {
        #[omp::section]
        quicksort(low);
        #[omp::section]
        quicksort(high);
    }
}

#[omp::enable]
fn sort_halves(a: &mut [u32]) {
    let middle = a.len() / 2;
    #[omp::parallel_sections]
    {
        #[omp::section]
        quicksort(&mut a[..middle]);
        #[omp::section]
        quicksort(&mut a[middle..]);
    }
}

#[test]
fn sections_take_the_parts_of_a_slice() {
    on_each_team(|| {
        let mut a = Vec::from_iter((0..100).map(|i| i * 37 % 100));
        sort_halves(&mut a);
        assert!(a[..50].is_sorted() && a[50..].is_sorted());
        quicksort(&mut a);
        assert!(a.into_iter().eq(0..100));
    });
}

#[test]
#[omp::enable]
fn a_section_may_hold_a_parallel_loop() {
    on_each_team(|| {
        let (mut a, mut b) = (vec![0; 10], vec![0; 10]);
        #[omp::parallel]
        #[omp::sections(nowait)]
        {
            #[omp::section]
            #[omp::parallel_for]
            for i in 0..10 {
                a[i] = i;
            }
            #[omp::section]
            b.fill(1);
        }
        assert_eq!((a[9], b[9]), (9, 1));
    });
}
