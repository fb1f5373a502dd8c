//! `continue`, `?`, `return` and panics.

use std::num::ParseIntError;

use omp_tests::{on_each_team, panic_message};

use crate::table;

#[test]
#[omp::enable]
fn continue_ends_the_iteration_and_break_an_inner_loop() {
    on_each_team(|| {
        let mut primes = Vec::new();
        #[omp::parallel_for(schedule(dynamic), reduction(append: primes))]
        'candidates: for n in 0..30 {
            if n < 2 {
                continue;
            }
            for divisor in 2.. {
                if divisor * divisor > n {
                    break;
                }
                if n % divisor == 0 {
                    continue 'candidates;
                }
            }
            primes.push(n);
        }
        assert_eq!(primes, [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]);
    });
}

#[omp::enable]
fn add_up(words: &[&str], total: &mut u32) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    #[omp::parallel_for(reduction(+: *total), schedule(dynamic))]
    for word in words {
        *total += word.parse::<u32>()?;
    }
    Ok(())
}

#[omp::enable]
fn parse_all(words: &[&str]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut numbers = vec![0; words.len()];
    #[omp::parallel_for]
    for i in 0..words.len() {
        numbers[i] = words[i].parse()?;
    }
    Ok(numbers)
}

#[test]
fn the_lowest_error_leaves_the_function_and_the_reduction_unchanged() {
    on_each_team(|| {
        let (mut words, mut total) = (vec!["2"; 100], 5);
        add_up(&words, &mut total).unwrap();
        assert_eq!(parse_all(&words).unwrap(), [2; 100]);
        (words[40], words[41], words[99]) = ("", "x", "x");
        let empty: ParseIntError = "".parse::<u32>().unwrap_err();
        assert_eq!(add_up(&words, &mut total).unwrap_err().to_string(), empty.to_string());
        assert_eq!(parse_all(&words).unwrap_err().to_string(), empty.to_string());
        assert_eq!(total, 205);
    });
}

#[omp::enable]
fn first_longer(words: &[String], len: usize) -> Option<&str> {
    #[omp::parallel_for(schedule(static, 2))]
    for i in 0..words.len() {
        if words[i].len() > len {
            return Some(&words[i]);
        }
    }
    None
}

#[omp::enable]
fn find_cell(grid: &[Vec<u32>], wanted: u32) -> (usize, usize) {
    #[omp::parallel_for(collapse(2))]
    for i in 0..grid.len() {
        for j in 0..grid[0].len() {
            if grid[i][j] == wanted {
                return (i, j);
            }
        }
    }
    panic!("no such cell")
}

#[test]
fn return_gives_the_value_of_the_lowest_iteration() {
    on_each_team(|| {
        let words = table(60, |i| "x".repeat(i));
        assert_eq!(first_longer(&words, 20).map(str::len), Some(21));
        assert_eq!(first_longer(&words, 60), None);
        assert_eq!(find_cell(&table(9, |i| table(9, |j| (i * j) as u32)), 12), (2, 6));
    });
}

#[test]
#[omp::enable]
fn a_closure_keeps_its_own_exits() {
    on_each_team(|| {
        let mut halves = [None; 6];
        let mut fill = |limit: usize| {
            #[omp::parallel_for]
            for i in 0..6 {
                let half = |n: usize| Some(n.is_multiple_of(2).then_some(n)? / 2);
                halves[i] = half(i).filter(|_| half(i + 1).is_none());
                if i > limit {
                    return false;
                }
            }
            true
        };
        assert_eq!((fill(2), fill(9)), (false, true));
        assert_eq!(halves, [Some(0), None, Some(1), None, Some(2), None]);
    });
}

#[test]
#[omp::enable]
fn a_panic_resumes_on_the_encountering_thread() {
    on_each_team(|| {
        let mut sum = 7;
        let message = panic_message(|| {
            #[omp::parallel_for(reduction(+: sum))]
            for i in 0..100 {
                assert!(i != 98, "iteration {i}");
                sum += 1;
            }
        });
        assert_eq!((message.as_str(), sum), ("iteration 98", 7));

        let message = panic_message(|| {
            #[omp::parallel]
            {
                assert!(omp::thread_num() + 1 != omp::num_threads(), "the last thread");
                omp::barrier!();
                unreachable!("the barrier is poisoned");
            }
        });
        assert_eq!(message, "the last thread");

        let message = panic_message(|| {
            #[omp::parallel]
            {
                #[omp::for_loop(reduction(+: sum), ordered)]
                for i in 0..100 {
                    #[omp::ordered]
                    assert!(i != 50, "in turn");
                    sum += 1;
                }
            }
        });
        assert_eq!((message.as_str(), sum), ("in turn", 7));
    });
}
