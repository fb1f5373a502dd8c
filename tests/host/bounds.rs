//! Ranges of every integer type, at the ends of the type too.

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[omp::enable]
fn visited_i32(start: i32, end: i32) -> Vec<i32> {
    let mut seen = Vec::new();
    #[omp::parallel_for(schedule(runtime), reduction(append: seen))]
    for i in start..end {
        seen.push(i);
    }
    seen
}

#[test]
fn every_schedule_stops_at_the_ends_of_the_type() {
    use omp::ScheduleKind::{Auto, Dynamic, Guided, Static};
    on_each_team(|| {
        for (kind, chunk) in [(Static, 0), (Static, 7), (Dynamic, 7), (Guided, 7), (Auto, 0)] {
            omp::set_schedule(omp::Schedule::new(kind, chunk));
            assert_eq!(visited_i32(i32::MAX, i32::MIN), []);
            assert_eq!(visited_i32(5, 5), []);
            assert_eq!(visited_i32(i32::MAX - 10, i32::MAX), Vec::from_iter(i32::MAX - 10..i32::MAX));
            assert_eq!(visited_i32(i32::MIN, i32::MIN + 10), Vec::from_iter(i32::MIN..i32::MIN + 10));
        }
    });
}

macro_rules! ranges_of {
    ($($type:ident)*) => {$(
        #[test]
        #[omp::enable]
        fn $type() {
            on_each_team(|| {
                let (mut top, mut bottom) = (Vec::new(), Vec::new());
                #[omp::parallel_for(schedule(dynamic, 7), reduction(append: top))]
                for i in $type::MAX - 20..=$type::MAX {
                    top.push(i);
                }
                assert_eq!(top, Vec::from_iter($type::MAX - 20..=$type::MAX));
                #[omp::parallel_for(reduction(append: bottom))]
                for i in ($type::MIN..$type::MIN + 100).step_by(7).rev() {
                    bottom.push(i);
                }
                let serial = Vec::from_iter(($type::MIN..$type::MIN + 100).step_by(7));
                assert!(bottom.iter().rev().eq(&serial));
            });
        }
    )*};
}
ranges_of!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

#[test]
#[omp::enable]
fn a_range_may_span_its_whole_type() {
    on_each_team(|| {
        let (mut count, mut sum) = (0, 0);
        #[omp::parallel_for(reduction(+: count))]
        for _ in 0u8..=255 {
            count += 1;
        }
        #[omp::parallel_for(reduction(+: sum))]
        for i in i8::MIN..=i8::MAX {
            sum += i32::from(i);
        }
        assert_eq!((count, sum), (256, -128));

        let mut seen = Vec::new();
        #[omp::parallel_for(reduction(append: seen))]
        for i in (i64::MIN..i64::MAX).step_by(1 << 62) {
            seen.push(i >> 62);
        }
        assert_eq!(seen, [-2, -1, 0, 1]);
    });
}

#[test]
#[omp::enable]
fn steps_and_reversals_visit_what_the_serial_loop_does() {
    on_each_team(|| {
        let (mut up, mut down) = (Vec::new(), Vec::new());
        #[omp::parallel_for(reduction(append: up))]
        for i in (1..=100_000).step_by(1000) {
            up.push(i);
        }
        assert_eq!(up, Vec::from_iter((1..=99_001).step_by(1000)));
        #[omp::parallel_for(reduction(append: down))]
        for i in (-10..10).rev().step_by(3) {
            down.push(i);
        }
        assert_eq!(down, [9, 6, 3, 0, -3, -6, -9]);
    });
}

#[test]
#[omp::enable]
fn the_body_may_settle_the_type_of_the_range() {
    on_each_team(|| {
        let (mut a, mut sum) = ([0; 10], 0u64);
        #[omp::parallel_for]
        for i in 0..10 {
            a[i] = i;
        }
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..10 {
            sum += i;
        }
        assert_eq!((a[9], sum), (9, 45));
    });
}

#[test]
#[omp::enable]
fn a_range_may_be_a_variable() {
    on_each_team(|| {
        let (inner, mut a) = (1..9, vec![0; 10]);
        #[omp::parallel_for]
        for i in inner.clone() {
            a[i] += 1;
        }
        #[omp::parallel_for]
        for i in inner {
            a[i] += 1;
        }
        assert_eq!(a, [0, 2, 2, 2, 2, 2, 2, 2, 2, 0]);
    });
}

#[test]
#[omp::enable]
fn a_count_past_u64_is_a_clear_panic() {
    assert_panics("more than 2^64 - 1 iterations", || {
        #[omp::parallel_for(collapse(2))]
        for _ in 0..u64::MAX {
            for _ in 0..2 {}
        }
    });
    assert_panics("more than 2^64 - 1 iterations", || {
        #[omp::parallel_for]
        for _ in 0..=u64::MAX {}
    });
}

#[omp::enable]
fn narrow_differences(n: usize, u: &[f64], next: &mut [f64]) -> f64 {
    let (m, mut sum) = (n as i32, 0.0);
    #[omp::parallel_for(collapse(2), reduction(+: sum))]
    for i in 1..m {
        for j in 0..m {
            let here = i * n as i32 + j;
            next[here as usize] = u[(i * m + j) as usize] - u[(here - m) as usize];
            sum += u[(j + 1) as usize];
        }
    }
    sum
}

#[test]
fn subscripts_in_32_bits_reach_the_same_elements() {
    on_each_team(|| {
        let (u, mut next) = (table(400, |i| i as f64), vec![0.0; 400]);
        assert_eq!(narrow_differences(20, &u, &mut next), 19.0 * 210.0);
        assert_eq!(next, table(400, |i| if i < 20 { 0.0 } else { 20.0 }));
        assert_panics("the len is 399 but the index is 399", || narrow_differences(20, &u[..399], &mut next));
    });
}

#[test]
#[omp::enable]
fn a_narrow_subscript_may_wrap_on_purpose() {
    let (x, mut sum) = (table(1024, |i| i as f64), 0.0);
    #[omp::parallel_for(reduction(+: sum))]
    for i in 100..102u8 {
        sum += x[(i.wrapping_add(200) + 1) as usize] + x[((i << 2) + 1) as usize];
    }
    assert_eq!(sum, f64::from(45 + 46 + 145 + 149));
}
