//! The variables that steer the build of kernels.

use anyhow::{Result, bail};

const ARCH: &str = "OMP_OFFLOAD_ARCH";
const FMA: &str = "OMP_OFFLOAD_FMA";
pub const VARIABLES: [&str; 2] = [ARCH, FMA];

/// sm_70 is the first whose threads run independently, which barriers and locks need.
const NVIDIA: [u32; 11] = [70, 72, 75, 80, 86, 87, 89, 90, 100, 103, 120];
const AMD: [&str; 2] = ["gfx90a", "gfx942"];

#[derive(Debug, Hash, PartialEq)]
pub struct Options {
    /// The compute capability that the PTX asks for, such as 70.
    pub sm: u32,
    pub amd: Vec<&'static str>,
    pub fma: bool,
}

impl Options {
    /// `None` if no kernel is wanted.
    pub fn from_env() -> Result<Option<Self>> {
        let read = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        Self::parse(&read(ARCH), &read(FMA))
    }

    fn parse(arch: &str, fma: &str) -> Result<Option<Self>> {
        let fma = match fma.trim().to_lowercase().as_str() {
            "" | "true" | "on" | "1" => true,
            "false" | "off" | "0" => false,
            _ => bail!("{FMA} is {fma:?}; write `true` or `false`"),
        };
        let arch = arch.trim().to_lowercase();
        if arch == "none" {
            return Ok(None);
        }
        let (mut nvidia, mut amd) = (Vec::new(), Vec::new());
        for name in arch.split([',', ' ']).filter(|name| !name.is_empty()) {
            if let Some(sm) = NVIDIA.into_iter().find(|sm| name == format!("sm_{sm}")) {
                nvidia.push(sm);
            } else if let Some(gfx) = AMD.into_iter().find(|gfx| name == *gfx) {
                amd.push(gfx);
            } else {
                let known = NVIDIA.map(|sm| format!("sm_{sm}")).join(", ");
                bail!("{ARCH} names {name:?}; write `none`, or a list of {known}, {}", AMD.join(", "));
            }
        }
        // PTX runs on every later GPU, so the oldest serves them all.
        Ok(Some(Self { sm: nvidia.into_iter().min().unwrap_or(NVIDIA[0]), amd, fma }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_any_case_and_with_blanks() {
        assert_eq!(Options::parse("", "").unwrap(), Some(Options { sm: 70, amd: vec![], fma: true }));
        let options = Options::parse(" SM_90, gfx942 ,sm_80", " False ").unwrap();
        assert_eq!(options, Some(Options { sm: 80, amd: vec!["gfx942"], fma: false }));
        assert_eq!(Options::parse("None", "").unwrap(), None);
    }

    #[test]
    fn bad_values_name_their_variable() {
        assert!(Options::parse("sm_60", "").unwrap_err().to_string().starts_with("OMP_OFFLOAD_ARCH names \"sm_60\""));
        assert!(Options::parse("", "maybe").unwrap_err().to_string().starts_with("OMP_OFFLOAD_FMA"));
    }
}
