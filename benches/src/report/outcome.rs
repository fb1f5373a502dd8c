//! The result of a row.

pub struct Outcome {
    pub name: &'static str,
    pub title: &'static str,
    /// The time under omp. A mean of ratios has none.
    pub seconds: Option<f64>,
    pub comparisons: Vec<Comparison>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Against {
    C,
    Rayon,
    Baseline,
}

pub struct Comparison {
    pub against: Against,
    pub description: String,
    /// Below 1, omp is the faster.
    pub ratio: f64,
    /// The largest ratio that the project aims for.
    pub target: Option<f64>,
}

/// A summary of several rows against C.
pub struct Mean {
    pub name: &'static str,
    pub title: &'static str,
    pub rows: &'static [&'static str],
    pub target: f64,
}

impl Comparison {
    /// Compares `seconds` with the best of `times`.
    pub fn of_times(against: Against, seconds: f64, times: &[(&str, f64)], target: Option<f64>) -> Comparison {
        let best = times.iter().map(|time| time.1).fold(f64::INFINITY, f64::min);
        let times: Vec<_> = times.iter().map(|(label, time)| format!("{label} {}", duration(*time))).collect();
        Comparison { against, description: times.join(", "), ratio: seconds / best, target }
    }
}

impl Outcome {
    pub fn ratio(&self, against: Against) -> Option<f64> {
        self.comparisons.iter().find(|comparison| comparison.against == against).map(|comparison| comparison.ratio)
    }

    /// The geometric mean of the rows' ratios to C, if all of them ran and the latest outcome is the last of them.
    pub fn geometric_mean(outcomes: &[Outcome], Mean { name, title, rows, target }: Mean) -> Option<Outcome> {
        outcomes.last().filter(|latest| Some(&latest.name) == rows.last())?;
        let ratios = rows.iter().map(|row| outcomes.iter().find(|outcome| outcome.name == *row)?.ratio(Against::C));
        let ratio = ratios.product::<Option<f64>>()?.powf(1.0 / rows.len() as f64);
        let description = "the better C runtime on each".to_owned();
        let comparison = Comparison { against: Against::C, description, ratio, target: Some(target) };
        Some(Outcome { name, title, seconds: None, comparisons: vec![comparison] })
    }
}

/// A time to three digits, with its unit.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|unit| seconds.abs() >= unit.0).unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    let decimals = usize::from(value.abs() < 100.0) + usize::from(value.abs() < 10.0);
    format!("{value:.decimals$} {unit}")
}
