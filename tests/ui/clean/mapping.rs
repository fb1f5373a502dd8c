#![forbid(unsafe_code)]

omp::requires!(unified_shared_memory, atomic_default_mem_order(seq_cst));

#[omp::declare_target]
static GAINS: [f32; 2] = [1.0; 2];

#[derive(omp::Map)]
enum Source<T> {
    Silent,
    Sampled { rate: u32, samples: Vec<T> },
}

#[derive(omp::Map)]
enum Never {}

struct Track {
    len: usize,
    samples: Vec<f32>,
    name: String,
}

impl omp::Map for Track {
    omp::map_fields!(to(len), samples[..self.len], host(name));
}

#[omp::enable]
fn field_of_its_own(mut pair: (u8, u8)) -> u8 {
    #[omp::target(firstprivate(pair.0))]
    {
        pair.0 += 1;
        pair.0
    }
}

#[omp::enable]
impl Track {
    fn mix(&mut self, other: &[f32], limit: &str) -> Result<f32, std::num::ParseFloatError> {
        let (mut scratch, mut bias) = (0.0, 0.5);
        let unset;
        let gain = |channel| GAINS[channel] * other[0];
        GAINS[1] = 0.5;
        omp::target_update!(to(GAINS));
        #[omp::target_data(map(tofrom: self.samples), map(to: other[1..]))]
        {
            let limit: f32 = limit.parse()?;
            if limit < 0.0 {
                return Ok(0.0);
            }
            #[omp::target(map(to: other[..2]), private(scratch, unset), firstprivate(bias))]
            {
                unset = gain(1);
                scratch += unset;
                bias += scratch;
                self.samples[0] = limit.min(other[1] + bias);
            }
            omp::target_update!(from(self.samples[0:2:2]));
        }
        Ok(self.samples[0])
    }
}

#[omp::enable]
fn total(rows: &mut Vec<Vec<u32>>, source: &Source<u32>) -> u32 {
    rows.push(vec![1]);
    omp::target_enter_data!(map(to: rows));
    let sum = #[omp::target(defaultmap(firstprivate: scalar), defaultmap(to: aggregate))]
    {
        rows[0][0]
    };
    omp::target_exit_data!(map(delete: rows));
    sum + #[omp::target]
    {
        u32::from(matches!(source, Source::Silent))
    }
}

#[derive(omp::Map)]
struct Gain(f32);

impl Gain {
    fn apply(&self, value: f32) -> f32 {
        self.0 * value
    }
}

#[omp::enable]
fn methods_read_what_is_also_borrowed(mut gains: [Gain; 2], out: &mut [f32]) -> f32 {
    gains[0].0 = 2.0;
    let first = &gains[0];
    #[omp::target_teams_loop]
    for i in 0..2 {
        out[i] = gains[1 - i].apply(first.0);
    }
    let launch = #[omp::target]
    || gains[1].apply(1.0);
    launch() + launch()
}
