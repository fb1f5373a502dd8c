//! `reduction(inscan, ..)` and `scan!`.

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn inclusive_and_exclusive_sums() {
    on_each_team(|| {
        let (x, mut through, mut before) = (table(100, |i| i), vec![0; 100], vec![0; 100]);
        let (mut sum, mut offset) = (5, 0);
        #[omp::parallel_for(reduction(inscan, +: sum))]
        for i in 0..100 {
            sum += x[i];
            omp::scan!(inclusive(sum));
            through[i] = sum;
        }
        #[omp::parallel]
        {
            #[omp::for_loop(reduction(inscan, +: offset))]
            for i in 0..100 {
                before[i] = offset;
                omp::scan!(exclusive(offset));
                offset += x[i];
            }
            assert_eq!(offset, 4950);
        }
        assert_eq!((sum, through), (4955, table(100, |i| 5 + i * (i + 1) / 2)));
        assert_eq!(before, table(100, |i| (i * i - i) / 2));
    });
}

#[test]
#[omp::enable]
fn in_place_with_two_variables() {
    on_each_team(|| {
        let (mut a, mut peaks) = (table(40, |i| i * 7 % 11), vec![0; 40]);
        let (original, mut sum, mut peak) = (a.clone(), 0, 0);
        #[omp::parallel_for_simd(reduction(inscan, +: sum), reduction(inscan, max: peak))]
        for i in 0..a.len() {
            let value = a[i];
            sum += value;
            peak = peak.max(value);
            omp::scan!(inclusive(sum, peak));
            a[i] = sum;
            peaks[i] = peak - value;
        }
        assert_eq!(a, table(40, |i| original[..=i].iter().sum::<usize>()));
        assert_eq!(peaks, table(40, |i| original[..=i].iter().max().unwrap() - original[i]));
    });
}

#[test]
#[omp::enable]
fn counts_become_offsets_in_place() {
    on_each_team(|| {
        let (mut counts, mut offset) = (vec![2; 30], 0);
        #[omp::parallel_for(reduction(inscan, +: offset))]
        for i in 0..30 {
            let count = counts[i];
            counts[i] = offset;
            omp::scan!(exclusive(offset));
            offset += count;
        }
        assert_eq!((offset, counts), (60, table(30, |i| 2 * i)));
    });
}

#[test]
#[omp::enable]
fn compaction_writes_at_the_scanned_position() {
    on_each_team(|| {
        let (mut kept, mut position) = (vec![0; 17], 0);
        #[omp::parallel_for(reduction(inscan, +: position), disjoint(kept))]
        for i in 0..50 {
            if i % 3 == 0 {
                kept[position] = i;
            }
            omp::scan!(exclusive(position));
            position += usize::from(i % 3 == 0);
        }
        assert_eq!((position, kept), (17, table(17, |k| 3 * k)));
    });
}

#[test]
#[omp::enable]
fn over_an_iterator_and_in_simd() {
    on_each_team(|| {
        let (mut a, mut sum, mut product) = (vec![1.0; 20], 0.0, 1.0);
        #[omp::parallel_for(reduction(inscan, +: sum))]
        for x in a.iter_mut() {
            sum += *x;
            omp::scan!(inclusive(sum));
            *x = sum;
        }
        #[omp::simd(reduction(inscan, *: product))]
        for i in 0..5 {
            product *= a[i];
            omp::scan!(inclusive(product));
            a[i] = product;
        }
        assert_eq!(a[..7], [1.0, 2.0, 6.0, 24.0, 120.0, 6.0, 7.0]);
    });
}
