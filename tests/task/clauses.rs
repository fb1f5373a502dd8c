//! `if`, `final`, the data clauses and `detach`.

use std::sync::mpsc;
use std::thread;

use omp_tests::panic_message;

use crate::{Census, Counted, Signal, dawdle, everywhere};

#[test]
#[omp::enable]
fn an_undeferred_task_has_run_when_its_creator_goes_on() {
    everywhere(|| {
        let (creator, signals) = (thread::current().id(), <[Signal; 3]>::default());
        for signal in &signals {
            #[omp::task(if(signals.is_empty()))]
            {
                dawdle();
                assert!(omp::in_explicit_task() && !omp::in_final());
                assert_eq!(thread::current().id(), creator);
                signal.give();
            }
            assert!(signal.is_given());
        }
    });
}

#[test]
#[omp::enable]
fn the_descendants_of_a_final_task_are_final_and_run_at_once() {
    everywhere(|| {
        #[omp::task(final(true))]
        {
            let signal = Signal::default();
            #[omp::task]
            {
                dawdle();
                assert!(omp::in_final());
                signal.give();
            }
            assert!(signal.is_given() && omp::in_final());
        }
        #[omp::task(final(false))]
        assert!(!omp::in_final());
        assert!(!omp::in_final() && !omp::in_explicit_task());
    });
}

#[test]
#[omp::enable]
fn control_variables_pass_to_children_and_not_back() {
    everywhere(|| {
        let (before, allowed) = (omp::schedule(), omp::Schedule::new(omp::ScheduleKind::Guided, 7));
        #[omp::task]
        {
            dawdle();
            assert_eq!(omp::schedule(), before);
        }
        #[omp::task]
        {
            omp::set_schedule(allowed);
            for _ in 0..4 {
                #[omp::task]
                assert_eq!(omp::schedule(), allowed);
            }
        }
        omp::taskwait!();
        assert_eq!(omp::schedule(), before);
    });
}

#[test]
#[omp::enable]
fn firstprivate_clones_once_when_the_task_is_created() {
    everywhere(|| {
        let census = Census::default();
        let (counted, mut seen, mut step) = (Counted(&census), [0; 10], 0);
        for slot in &mut seen {
            #[omp::task(firstprivate(counted, step))]
            {
                step *= 2;
                *slot = step;
            }
            step += 1;
        }
        omp::taskwait!();
        assert_eq!((seen[9], step, census.totals()), (18, 10, (10, 10)));
    });
}

#[test]
#[omp::enable]
fn private_starts_from_the_default_or_from_nothing() {
    everywhere(|| {
        let (text, point, mut seen) = (String::from("outer"), (1, 2), String::new());
        #[expect(unused_variables)]
        let scratch: u8;
        #[omp::task(private(text, scratch), firstprivate(point.1))]
        {
            scratch = 7;
            point.1 += point.0;
            text.push('x');
            seen = format!("{text} {scratch} {}", point.1);
        }
        omp::taskwait!();
        assert_eq!((seen.as_str(), text.as_str(), point), ("x 7 3", "outer", (1, 2)));
    });
}

#[test]
#[omp::enable]
fn default_applies_to_what_no_clause_lists() {
    everywhere(|| {
        let (number, mut copied, mut fresh, mut listed) = (5, 0, 1, 0);
        #[omp::task(default(firstprivate), shared(copied))]
        {
            number += 1;
            copied = number;
        }
        #[omp::task(default(private), shared(fresh))]
        {
            fresh = number;
        }
        #[omp::task(default(none), shared(listed, number), affinity(number), priority(3))]
        {
            listed = number;
        }
        omp::taskwait!();
        assert_eq!((number, copied, fresh, listed), (5, 6, 0, 5));
    });
}

#[test]
#[omp::enable]
fn allocate_places_the_copy() {
    everywhere(|| {
        let (block, mut address) = ([1u8; 3], 1);
        #[omp::task(firstprivate(block), allocate(align(256): block))]
        {
            address = block.as_ptr().addr();
        }
        omp::taskwait!();
        assert_eq!(address % 256, 0);
    });
}

#[test]
#[omp::enable]
fn a_detached_task_holds_its_successors_until_the_event() {
    everywhere(|| {
        let (mut x, mut y, fulfilled) = (0, 0, Signal::default());
        let event: omp::Event;
        #[omp::task(detach(event), depend(out: x))]
        {
            x = 1;
        }
        #[omp::task(depend(in: x))]
        {
            assert!(fulfilled.is_given());
            y = x + 1;
        }
        #[omp::task]
        {
            dawdle();
            fulfilled.give();
            event.fulfill();
        }
        omp::taskwait!();
        assert_eq!((x, y), (1, 2));
    });
}

#[test]
#[omp::enable]
fn any_thread_may_fulfil_an_event() {
    everywhere(|| {
        let (sender, receiver) = mpsc::channel::<omp::Event>();
        let service = thread::spawn(|| receiver.into_iter().inspect(|_| dawdle()).inspect(omp::Event::fulfill).count());
        let mut last = None;
        for _ in 0..3 {
            let event;
            #[omp::task(detach(event))]
            sender.send(event).unwrap();
            last = Some(event);
        }
        omp::taskwait!();
        drop(sender);
        assert_eq!(service.join().unwrap(), 3);
        assert!(panic_message(|| last.unwrap().fulfill()).contains("already been fulfilled"));
    });
}

#[test]
#[omp::enable]
fn an_event_that_can_never_be_fulfilled_is_a_panic() {
    everywhere(|| {
        let message = panic_message(|| {
            for _ in 0..2 {
                let reply;
                #[omp::task(detach(reply))]
                {}
            }
        });
        assert!(message.contains("the event `reply` was dropped"), "{message}");
    });
}
