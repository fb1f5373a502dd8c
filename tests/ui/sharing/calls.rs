// Only rustc knows whether a call writes, and the message must still name the variable.
struct Generator(u64);

impl Generator {
    fn draw(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }

    fn state(&self) -> &u64 {
        &self.0
    }
}

fn fill(_: &mut [u64]) {}

#[omp::enable]
fn in_a_loop(a: &mut [u64], scratch: &mut [u64], generator: &mut Generator) {
    #[omp::parallel_for]
    for i in 0..a.len() {
        a[i] = generator.draw(); //~ `generator` is shared
        fill(scratch); //~ `scratch` is shared
    }
}

#[omp::enable]
fn in_a_region(mut queue: Vec<u8>) {
    #[omp::parallel]
    while queue.pop().is_some() {} //~ `queue` is shared
}

#[omp::enable]
fn through_a_closure(mut note: impl FnMut(usize) + Sync) {
    #[omp::parallel_for]
    for i in 0..4 {
        note(i); //~ cannot borrow `note` as mutable
    }
}

#[omp::enable]
fn in_tasks(a: &mut [u64], mut generator: Generator) {
    #[omp::parallel]
    #[omp::single]
    {
        for _ in 0..4 {
            #[omp::task]
            generator.draw(); //~ the tasks of this loop all write `generator`
        }
        #[omp::task]
        fill(a); //~ two tasks use `a`
        #[omp::task]
        fill(a);
    }
}

#[omp::enable]
fn a_call_that_reads_may_lend_its_result<'a>(states: &mut [&'a u64], generator: &'a mut Generator) {
    generator.draw();
    #[omp::parallel_for]
    for i in 0..states.len() {
        states[i] = generator.state();
    }
}
