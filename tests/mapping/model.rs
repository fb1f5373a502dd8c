//! Random sequences of data directives on sections of one array, against OpenMP 5.2's rules (section 5.8.3).

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{is_present, on_each_device};

const LEN: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Step {
    Enter(Flags),
    Exit(Flags),
    Delete,
    UpdateTo,
    UpdateFrom,
    /// A kernel that adds 1 to each element, and yields their old sum.
    Kernel(Flags),
    /// `target_data` around such a kernel.
    Region(Flags),
    WriteOnHost,
}

#[derive(Clone, Copy, Debug)]
struct Flags {
    to: bool,
    from: bool,
    always: bool,
}

/// The present table at its simplest.
#[derive(Default)]
struct Model {
    host: [u32; LEN],
    device: [u32; LEN],
    entries: Vec<(Range<usize>, usize)>,
}

/// The section overlaps an entry without lying inside it.
struct PartlyMapped;

impl Model {
    fn find(&self, section: &Range<usize>) -> Result<Option<usize>, PartlyMapped> {
        match self.entries.iter().position(|(entry, _)| entry.start < section.end && section.start < entry.end) {
            Some(index) if self.entries[index].0.start > section.start => Err(PartlyMapped),
            Some(index) if self.entries[index].0.end < section.end => Err(PartlyMapped),
            found => Ok(found),
        }
    }

    fn enter(&mut self, section: &Range<usize>, flags: Flags) -> Result<(), PartlyMapped> {
        let index = self.find(section)?.unwrap_or_else(|| {
            self.device[section.clone()].fill(0);
            self.entries.push((section.clone(), 0));
            self.entries.len() - 1
        });
        self.entries[index].1 += 1;
        if flags.to && (flags.always || self.entries[index].1 == 1) {
            self.device[section.clone()].copy_from_slice(&self.host[section.clone()]);
        }
        Ok(())
    }

    fn exit(&mut self, section: &Range<usize>, flags: Flags) -> Result<(), PartlyMapped> {
        let Some(index) = self.find(section)? else { return Ok(()) };
        self.entries[index].1 -= 1;
        if flags.from && (flags.always || self.entries[index].1 == 0) {
            self.host[section.clone()].copy_from_slice(&self.device[section.clone()]);
        }
        self.entries.retain(|(_, references)| *references > 0);
        Ok(())
    }

    fn apply(&mut self, step: Step, section: &Range<usize>) -> Result<u32, PartlyMapped> {
        let (part, mut sum) = (section.clone(), 0);
        match step {
            Step::WriteOnHost => self.host[part].iter_mut().for_each(|value| *value += 100),
            Step::Enter(flags) => self.enter(section, flags)?,
            Step::Exit(flags) => self.exit(section, flags)?,
            Step::Kernel(flags) | Step::Region(flags) => {
                self.enter(section, flags)?;
                sum = increment(&mut self.device[part]);
                self.exit(section, flags)?;
            }
            Step::Delete | Step::UpdateTo | Step::UpdateFrom => match (step, self.find(section)?) {
                (_, None) => {}
                (Step::Delete, Some(index)) => _ = self.entries.remove(index),
                (Step::UpdateTo, _) => self.device[part.clone()].copy_from_slice(&self.host[part]),
                _ => self.host[part.clone()].copy_from_slice(&self.device[part]),
            },
        }
        Ok(sum)
    }
}

fn increment(values: &mut [u32]) -> u32 {
    values.iter_mut().map(|value| std::mem::replace(value, *value + 1)).sum()
}

/// Defines `apply`, which has a directive for each step and combination of flags.
macro_rules! directives {
    ($($flags:pat => [$($map:tt)*] [$($enter:tt)*] [$($exit:tt)*],)*) => {
        #[omp::enable]
        fn apply(a: &mut [u32], step: Step, Range { start, end }: Range<usize>) -> u32 {
            match step {
                Step::WriteOnHost => a[start..end].iter_mut().for_each(|value| *value += 100),
                Step::Delete => omp::target_exit_data!(map(delete: a[start..end])),
                Step::UpdateTo => omp::target_update!(to(a[start..end])),
                Step::UpdateFrom => omp::target_update!(from(a[start..end])),
                $(
                    Step::Enter($flags) => omp::target_enter_data!(map($($enter)*: a[start..end])),
                    Step::Exit($flags) => omp::target_exit_data!(map($($exit)*: a[start..end])),
                    Step::Kernel($flags) => {
                        return #[omp::target(map($($map)*: a[start..end]))] { increment(&mut a[start..end]) };
                    }
                    Step::Region($flags) => {
                        return #[omp::target_data(map($($map)*: a[start..end]))] { kernel(&mut a[start..end]) };
                    }
                )*
            }
            0
        }
    };
}

directives! {
    Flags { to: false, from: false, .. } => [alloc] [alloc] [release],
    Flags { to: true, from: false, always: false } => [to] [to] [release],
    Flags { to: false, from: true, always: false } => [from] [alloc] [from],
    Flags { to: true, from: true, always: false } => [tofrom] [to] [from],
    Flags { to: true, from: false, always: true } => [always, to] [always, to] [always, release],
    Flags { to: false, from: true, always: true } => [always, from] [always, alloc] [always, from],
    Flags { to: true, from: true, always: true } => [always, tofrom] [always, to] [always, from],
}

#[omp::enable]
fn kernel(values: &mut [u32]) -> u32 {
    #[omp::target]
    {
        increment(values)
    }
}

fn random_step(random: &mut fastrand::Rng, model: &Model) -> (Step, Range<usize>) {
    let flags = Flags { to: random.bool(), from: random.bool(), always: random.u8(..4) == 0 };
    let (enter, exit, kernel) = (Step::Enter(flags), Step::Exit(flags), Step::Kernel(flags));
    let others = [Step::Delete, Step::UpdateTo, Step::UpdateFrom, Step::Region(flags), Step::WriteOnHost];
    let step = random.choice([[enter, enter, exit, exit, kernel], others].concat()).unwrap();
    // Most sections lie in an entry, since few random ones would.
    let within =
        random.choice(&model.entries).filter(|_| random.u8(..3) > 0).map_or(0..LEN, |(entry, _)| entry.clone());
    let start = random.usize(within.clone());
    (step, start..random.usize(start + 1..=within.end))
}

#[test]
fn random_directives_follow_the_rules() {
    on_each_device(|| {
        for seed in 0..30 {
            let (mut random, mut model, mut a) = (fastrand::Rng::with_seed(seed), Model::default(), vec![0; LEN]);
            for count in 0..60 {
                let (step, section) = random_step(&mut random, &model);
                let context = format!("seed {seed}, step {count}: {step:?} on {section:?} with {:?}", model.entries);
                let result = catch_unwind(AssertUnwindSafe(|| apply(&mut a, step, section.clone())));
                assert_eq!((result.ok(), &a[..]), (model.apply(step, &section).ok(), &model.host[..]), "{context}");
                assert_eq!(is_present(&a[section.clone()]), matches!(model.find(&section), Ok(Some(_))), "{context}");
            }
            model.entries.iter().for_each(|(entry, _)| _ = apply(&mut a, Step::Delete, entry.clone()));
        }
    });
}
