//! Upper-case names in enabled code: `threadprivate` statics act as variables, and everything else is as it was.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

mod state {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Mode {
        Fast,
        Exact,
    }

    #[derive(Default)]
    pub struct Stats {
        pub hits: usize,
        pub names: Vec<String>,
    }

    #[omp::threadprivate]
    pub static COUNT: usize = 0;
    #[omp::threadprivate]
    pub static SEED: u64 = 7 + COUNT as u64;
    #[omp::threadprivate]
    pub static STACK: Vec<usize> = Vec::new();
    #[omp::threadprivate]
    pub static STATS: Stats = Stats::default();
    #[omp::threadprivate]
    pub static MODE: Mode = Mode::Fast;
    #[omp::threadprivate]
    pub static NAME: String = "a".to_owned();
}

use state::{COUNT, MODE, Mode, NAME, STACK, STATS};

#[omp::enable]
fn next_count() -> usize {
    COUNT += 1;
    COUNT
}

#[test]
#[omp::enable]
fn a_scalar_is_a_plain_variable() {
    state::SEED = state::SEED.wrapping_mul(3) + 1;
    assert_eq!(22, state::SEED);
    COUNT = 2;
    COUNT *= COUNT + 1;
    let copy = COUNT;
    assert_eq!((copy, 1 + COUNT, COUNT as f64, COUNT.max(9)), (6, 7, 6.0, 9));
    assert_eq!((COUNT, next_count()), (6, 7));
    if COUNT > 3 && 10 > COUNT {
        COUNT -= 4;
    }
    match COUNT {
        3 => COUNT = 4,
        _ => unreachable!(),
    }
    while COUNT < 6 {
        next_count();
    }
    assert_eq!(format!("{COUNT} {:03} {n} {}", COUNT, COUNT + 1, n = COUNT), "6 006 6 7");
    assert_eq!(vec![COUNT; COUNT - 4], [6, 6]);
    assert_eq!((0..COUNT).map(|i| i * COUNT).sum::<usize>(), 90);
    let mut other = 1;
    std::mem::swap(&mut COUNT, &mut other);
    (COUNT, other) = (other + COUNT, COUNT);
    assert!(COUNT == 7 && other == 1);
    if matches!(MODE, Mode::Fast) {
        MODE = Mode::Exact;
    }
    assert_eq!(MODE, Mode::Exact);
}

#[test]
#[omp::enable]
fn a_collection_is_a_plain_variable() {
    STACK.push(5);
    STACK.push(STACK.len());
    STACK.push(STACK[0] + 1);
    for i in 1..STACK.len() {
        STACK[i] += STACK[i - 1];
    }
    STACK[STACK.len() - 3] = STACK[1];
    assert_eq!(STACK, [6, 6, 12]);
    for item in &mut STACK {
        *item /= 6;
    }
    let mut total = 0;
    for item in &STACK {
        total += item;
    }
    while let Some(top) = STACK.pop() {
        if top > 1 {
            STACK.push(top - 1);
        }
        total += 1;
    }
    assert_eq!(total, 8);
    STACK = vec![3, 1, 2];
    STACK.sort_unstable();
    let view: &[usize] = &STACK;
    assert_eq!((view, &STACK[1..]), (&[1, 2, 3][..], &[2, 3][..]));

    NAME += "b";
    NAME += &NAME.to_uppercase();
    STATS.names.push(NAME.clone());
    STATS.hits += STATS.names[0].len();
    assert_eq!(STATS.hits, 4);
    assert_eq!(std::mem::take(&mut STATS.names), ["abAB"]);
}

#[test]
fn a_memo_table_may_be_filled_by_recursion() {
    #[omp::threadprivate]
    static MEMO: HashMap<u64, u64> = HashMap::new();

    #[omp::enable]
    fn fib(n: u64) -> u64 {
        if let Some(&known) = MEMO.get(&n) {
            return known;
        }
        MEMO.insert(n, if n < 2 { n } else { fib(n - 1) + fib(n - 2) });
        MEMO[&n]
    }
    assert_eq!(fib(50), 12_586_269_025);
}

const N: usize = 3;
const STEPS: Range<usize> = 0..N;
const EMPTY: Vec<usize> = Vec::new();
const OFFSETS: [isize; 2] = [-1, 1];
const LABEL: &str = "label";
static HITS: AtomicUsize = AtomicUsize::new(0);
static QUEUE: Mutex<Vec<usize>> = Mutex::new(Vec::new());
static TITLE: LazyLock<String> = LazyLock::new(|| LABEL.to_owned());
static NOTHING: Option<String> = None;
static mut RAW: usize = 0;

#[omp::enable]
fn promoted() -> (&'static [usize], &'static usize, &'static [isize], impl Iterator<Item = &'static usize>) {
    (&[N, N + 1], &N, &OFFSETS[1..], [N, N].iter())
}

#[omp::enable]
const fn doubled() -> usize {
    2 * N
}

#[test]
#[omp::enable]
#[allow(non_snake_case)]
fn ordinary_constants_and_statics_keep_their_meaning() {
    let mut rows = [EMPTY; N];
    rows[N - 1] = EMPTY;
    rows[0].extend(STEPS.rev());
    let table: [usize; N] = std::array::from_fn::<_, N, _>(|i| i + const { N + doubled() });
    for i in STEPS {
        HITS.fetch_add(table[i], Relaxed);
    }
    let mut queue = QUEUE.lock().unwrap();
    queue.push(HITS.load(Relaxed));
    assert!(matches!(rows[0].len(), N) && NOTHING.is_none() && *TITLE == LABEL);
    assert_eq!(NOTHING, None);
    if let Some(text) = &NOTHING {
        panic!("{text} {NOTHING:?} {:?}", NOTHING);
    }
    let (mut A, B) = (vec![0; N], OFFSETS[0]);
    A[0] = B;
    A = [A, vec![OFFSETS[1]]].concat();
    // SAFETY: no other test uses `RAW`.
    let raw = unsafe {
        RAW += N;
        if RAW == N { RAW } else { 0 }
    };
    assert_eq!((A, raw, queue[0], promoted().0), (vec![-1, 0, 0, 1], 3, 30, &[3, 4][..]));

    assert_eq!(omp_tests::panic_message(|| assert!(raw > N)), "assertion failed: raw > N");
}
