//! Which copies a program makes, as its trace shows.

use serde_json::Value;

/// The sizes of the transfers that `program` makes on an emulated device: positive to it, and negative from it.
#[track_caller]
fn assert_transfers(expected: &[i64], program: impl FnOnce()) {
    let name = std::thread::current().name().expect("the test has a name").replace("::", "-");
    let path = std::env::current_exe().unwrap().with_file_name(name + ".json").display().to_string();
    let variables = [("OMP_EMULATED_DEVICES", "1"), ("OMP_TARGET_OFFLOAD", "mandatory"), ("OMP_TRACE", &path)];
    if omp_tests::with_env(&variables, program).is_some() {
        let trace: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        // Every program in this binary starts by giving the device its statics.
        let is_counted = |event: &&Value| event["cat"] == "transfer" && event["args"]["directive"] != "declare_target";
        let transfers = trace["traceEvents"].as_array().unwrap().iter().filter(is_counted);
        let sign = |event: &Value| if event["name"].as_str().unwrap().starts_with("to") { 1 } else { -1 };
        let sizes: Vec<_> = transfers.map(|event| sign(event) * event["args"]["bytes"].as_i64().unwrap()).collect();
        assert_eq!(sizes, expected);
    }
}

#[derive(omp::Map)]
struct Filter {
    gain: u8,
    taps: Vec<u8>,
}

impl Filter {
    fn at(&self, index: usize) -> u8 {
        self.gain * self.taps[index]
    }
}

/// Calls a method of a variable that could be written, and writes the buffer of a struct that is mapped whole.
#[omp::enable]
fn apply(filter: &mut Filter, out: &mut Filter) {
    #[omp::target_teams_loop(map(present, tofrom: out))]
    for i in 0..5 {
        out.taps[i] += filter.at(i);
    }
}

#[omp::enable]
fn with_resident_filters(work: impl Fn(&mut Filter, &mut Filter)) -> Vec<u8> {
    let (mut filter, mut out) = (Filter { gain: 2, taps: vec![1; 1000] }, Filter { gain: 0, taps: vec![0; 2000] });
    #[omp::target_data(map(to: filter), map(tofrom: out))]
    work(&mut filter, &mut out);
    out.taps
}

#[test]
fn launches_on_resident_data_copy_nothing() {
    assert_transfers(&[1000, 2000, -2000], || {
        let taps = with_resident_filters(|filter, out| (0..3).for_each(|_| apply(filter, out)));
        assert_eq!(taps[4..6], [6, 0]);
    });
}

#[test]
#[ignore = "needs a CUDA driver, since the emulated device allocates for its threads"]
fn launches_on_resident_data_allocate_nothing() {
    omp_tests::with_env(&[("OMP_TARGET_OFFLOAD", "mandatory")], || {
        with_resident_filters(|filter, out| {
            apply(filter, out);
            assert_eq!(allocation_counter::measure(|| apply(filter, out)).count_total, 0);
        });
    });
}

#[test]
#[omp::enable]
fn what_is_only_read_does_not_come_back() {
    assert_transfers(&[1, 1000, -1], || {
        let (mut a, mut sum) = (vec![0u8; 1000], 0u8);
        a[0] = 3;
        #[omp::target]
        {
            sum += a.iter().sum::<u8>() + a[0].pow(2);
        }
        assert_eq!(sum, 12);
    });
}

#[test]
#[omp::enable]
fn sections_move_only_their_own_bytes() {
    assert_transfers(&[400, -40, 10], || {
        let mut a = vec![[0u8; 10]; 1000];
        #[omp::target_data(map(to: a[20..60]))]
        {
            #[omp::target]
            {
                a[21][3] = 1;
            }
            omp::target_update!(from(a[20..30][2..6]));
            omp::target_update!(to(a[20:5:2][..2]));
        }
        assert_eq!(a[21][3], 1);
    });
}
