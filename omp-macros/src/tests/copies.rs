//! Which loops get a copy for a CPU that moves whole AVX-512 vectors, or for their border. No result shows it.

use proc_macro2::TokenStream;

fn expanded(nest: &str) -> String {
    let source = format!("fn test(n: usize, a: &mut [T], b: &[T], c: &[U]) {{ #[omp::parallel_for] {nest} }}");
    let expansion = crate::enable::item(TokenStream::new(), source.parse().unwrap()).to_string();
    assert!(!expansion.contains("compile_error"), "{nest}");
    expansion
}

fn streams(nest: &str) -> bool {
    expanded(nest).contains("Streaming")
}

#[test]
fn loops_along_their_arrays_stream() {
    for nest in [
        "for i in 1..n { a[i] = b[i] + 0.1 * (b[i - 1] + b[i + 1]); }",
        "for i in 0..n { a[i] = 1.0 / b[i]; }",
        "for i in 0..n { for j in 0..n { a[i * n + j] = b[i * n + j + 1] * c[i].weight; } }",
        "for i in 0..n { for k in 0..n { for j in (0..n).rev() { a[i][j] += b[i][k] * c[k][j]; } } }",
        "for (a, b) in a.iter_mut().zip(b) { *a = (*a + 1.0) * (b - 1.0); }",
    ] {
        assert!(streams(nest), "{nest}");
    }
}

#[test]
fn slight_short_and_strided_loops_do_not() {
    for nest in [
        "for i in 0..n { a[i] += 2.0 * b[i + 1 + n]; }",
        "for i in 0..n { for k in 0..3 { a[i][k] = b[i][k]; } }",
        "for i in 0..n { for j in 0..n { a[i * n + j] = b[j * n + i]; } }",
        "for i in 0..n { for j in 0..n { a[i][j] = b[j][i]; } }",
        "for i in 0..n { for j in (0..n).step_by(2) { a[i * n + j] = b[j]; } }",
        "for i in 0..n { for j in 0..n { a[i][j] = b[j]; } for j in 0..n { a[i][j] += b[2 * j]; } }",
        "for i in 0..n { a[i] = 1.0 / b[c[i]]; }",
        "for i in 0..n { a[i] = 1.0 / c[i].weight; }",
        "for body in a.iter_mut() { body.x = 1.0 / body.y; }",
    ] {
        assert!(!streams(nest), "{nest}");
    }
}

#[test]
fn a_loop_has_a_border_if_that_rids_it_of_checks_under_an_if() {
    for (nest, has_border) in [
        ("for i in 0..n { if i > 0 { a[i] = b[i - 1]; } }", true),
        ("for i in 0..n { if i == 0 { continue; } a[i] = b[i - 1]; }", true),
        ("for i in 0..n { a[i] = if b[i] > 0.0 { b[i] } else { 0.0 }; }", false),
        ("for i in 0..n { if i > 0 { a[i] = b[c[i]]; } }", false),
        ("for i in 0..n { if i > 0 { a[i] = b[i - 1]; } for j in 0..n { a[i] += c[j]; } }", false),
    ] {
        assert_eq!(expanded(nest).contains("guarded"), has_border, "{nest}");
    }
}
