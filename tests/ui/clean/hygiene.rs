// Expansions do not depend on what the user has called things.
#![allow(non_camel_case_types, non_upper_case_globals, non_snake_case, unused_macros, clippy::needless_pass_by_value)]

mod core {}
mod std {}
struct Option;
struct Result;
struct Vec;
struct Box;
struct Some;
struct None;
struct Ok;
struct Err;
trait Default {}
trait Clone {}
trait Send {}
trait Sync {}
trait Fn {}
fn drop() {}
const item: () = ();
const it: () = ();
const value: () = ();
const member: () = ();
const state: () = ();
const env: () = ();
const result: () = ();
const index: () = ();

macro_rules! panic {
    () => {};
}

macro_rules! line {
    () => {};
}

#[omp::threadprivate]
static CALLS: usize = 0;

#[omp::enable]
fn everything(r#type: &mut [u32], größe: usize) -> ::core::option::Option<u32> {
    let (mut r#fn, mut r#in, mut r#ref) = (0, 0, [0u32; 4]);
    #[omp::parallel_for(reduction(+: r#fn), lastprivate(r#in), schedule(dynamic, 2))]
    for r#loop in 0..größe {
        r#type[r#loop] = r#type[r#loop].checked_add(1)?;
        r#fn += r#type[r#loop];
        r#in = r#loop;
    }
    #[omp::parallel(copyin(CALLS), firstprivate(r#in))]
    {
        r#in += CALLS;
        #[omp::for_loop(disjoint(r#type))]
        for r#loop in 0..größe {
            r#type[r#loop] += 1;
            #[omp::atomic(compare)]
            if r#ref[r#in] == 0 {
                r#ref[r#in] = 1;
            }
        }
        #[omp::critical(r#type)]
        {
            r#fn += 1;
        }
        #[omp::single]
        {
            #[omp::task(depend(inout: r#type[0..2]))]
            {
                r#type[0] = 1;
            }
        }
    }
    #[omp::taskgroup(task_reduction(+: r#fn))]
    #[omp::taskloop(in_reduction(+: r#fn))]
    for r#loop in 0..größe {
        r#fn += r#type[r#loop];
    }
    #[omp::target_data(map(tofrom: r#type[0:größe]))]
    {
        #[omp::target_teams_loop(reduction(max: r#fn))]
        for r#loop in 0..größe {
            r#fn = r#fn.max(r#type[r#loop]);
        }
        omp::target_update!(from(r#type[0:1]));
    }
    r#fn.checked_add(r#ref[r#in])
}
