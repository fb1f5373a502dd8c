//! Device constructs and the host's parallel ones, each inside the other.

use crate::everywhere;

#[test]
#[omp::enable]
fn host_threads_each_drive_a_device() {
    omp_tests::with_env(&crate::DEVICES, || {
        let (x, devices) = (vec![3; 50], omp::num_devices());
        let (mut y, mut z, mut total) = (vec![0; 50 * devices], vec![0; 50 * devices], 0);
        #[omp::parallel_for(num_threads(devices))]
        for (device, part) in y.chunks_mut(50).enumerate() {
            #[omp::target_teams_loop(device(device))]
            for i in 0..50 {
                part[i] = x[i] + device;
            }
        }
        #[omp::parallel_for(num_threads(devices))]
        for device in 0..devices {
            let part = &mut z[device * 50..(device + 1) * 50];
            #[omp::target(device(device))]
            part.copy_from_slice(&x);
        }
        #[omp::parallel(num_threads(devices), reduction(+: total))]
        {
            #[omp::target_teams_loop(device(omp::thread_num()), map(to: y), reduction(+: total))]
            for i in 0..100 {
                total += y[i] + z[i];
            }
        }
        assert_eq!(total, devices * (50 * 3 + 50 * 4 + 100 * 3));
    });
}

#[omp::enable]
fn parse_all(words: &[&str], values: &mut [i32]) -> Result<(), std::num::ParseIntError> {
    let mut parsed = vec![0; words.len()];
    #[omp::target_data(map(tofrom: values))]
    {
        #[omp::target]
        values.fill(-1);
        #[omp::parallel_for]
        for i in 0..words.len() {
            parsed[i] = words[i].parse()?;
        }
        #[omp::target]
        values.copy_from_slice(&parsed);
    }
    Ok(())
}

#[test]
fn an_error_in_a_host_loop_leaves_a_data_region() {
    everywhere(|| {
        let mut values = [0; 2];
        assert!(parse_all(&["1", "x"], &mut values).is_err() && values == [-1; 2]);
        assert!(parse_all(&["1", "2"], &mut values).is_ok() && values == [1, 2]);
    });
}

#[derive(omp::Map)]
struct Table(Vec<usize>);

impl Table {
    fn at(&self, index: usize) -> usize {
        self.0[index]
    }
}

#[test]
#[omp::enable]
fn a_team_shares_mapped_data_under_its_rights() {
    everywhere(|| {
        let (mut table, mut y, mut sums) = (Table(vec![1]), vec![0; 20], [0; 2]);
        table.0.push(2);
        let device = omp::default_device();
        #[omp::parallel(num_threads(2))]
        {
            #[omp::single]
            #[omp::target_teams_loop(device(device), map(from: y))]
            for i in 0..20 {
                y[i] = table.at(i % 2);
            }
            let sum = #[omp::target(device(device))]
            {
                y.iter().sum::<usize>() + table.at(0)
            };
            sums[omp::thread_num()] = sum;
            omp::barrier!();
            #[omp::masked]
            #[omp::target_data(device(device), map(y))]
            {
                #[omp::target(device(device), nowait, depend(inout: y))]
                y.fill(7);
                omp::taskwait!();
            }
        }
        assert_eq!((sums, y[19]), ([31; 2], 7));
    });
}

#[test]
#[omp::enable]
fn iterations_map_their_own_sections() {
    everywhere(|| {
        let (x, mut y): (Vec<_>, _) = ((0..40).collect(), vec![0; 40]);
        let (device, n) = (omp::default_device(), 10);
        #[omp::parallel_for(num_threads(2))]
        for part in 0..4 {
            let (lo, hi) = (part * n, (part + 1) * n);
            #[omp::target_teams_loop(device(device), map(to: x[lo..hi]), map(from: y[lo..hi]))]
            for i in lo..hi {
                y[i] = x[i];
            }
        }
        assert_eq!(x, y);
        #[omp::parallel_for(num_threads(2))]
        for part in 0..4 {
            #[omp::target_data(device(device), map(y[part * n..(part + 1) * n]))]
            #[omp::target_teams_loop(device(device))]
            for i in part * n..(part + 1) * n {
                y[i] -= i;
            }
        }
        assert_eq!(y, [0; 40]);
    });
}

#[test]
#[omp::enable]
fn iterations_take_their_own_elements() {
    omp_tests::with_env(&crate::DEVICES, || {
        let (mut rows, mut sums) = (vec![vec![1; 4]; 3], [0; 3]);
        #[omp::parallel_for(num_threads(3))]
        for device in 0..3 {
            #[omp::target_teams_loop(device(device), reduction(+: sums[device]))]
            for i in 0..4 {
                rows[device][i] += device;
                sums[device] += i;
            }
        }
        assert_eq!((rows[1][3], rows[2][0], sums), (2, 3, [6; 3]));
    });
}
