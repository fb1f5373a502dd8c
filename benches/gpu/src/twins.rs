//! Compiles and launches the kernels of `twins.cu`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, LaunchArgs, LaunchConfig};
use cudarc::nvrtc::{self, CompileOptions, Ptx};

const THREADS: u32 = 256;

/// The PTX that NVRTC makes of the twins, for the oldest GPU that ours run on.
pub fn compile() -> Result<String> {
    // SAFETY: loading the library runs only its own initialisers.
    ensure!(unsafe { nvrtc::sys::is_culib_present() }, "libnvrtc.so.12 is not on LD_LIBRARY_PATH");
    let options = CompileOptions { arch: Some("compute_70"), ..CompileOptions::default() };
    Ok(nvrtc::compile_ptx_with_opts(include_str!("twins.cu"), options)?.to_src())
}

/// The twins, loaded on the first GPU.
pub struct Twins {
    module: Arc<CudaModule>,
    pub stream: Arc<CudaStream>,
}

impl Twins {
    pub fn load(ptx: String) -> Result<Self> {
        // SAFETY: loading the library runs only its own initialisers.
        ensure!(unsafe { cudarc::driver::sys::is_culib_present() }, "no CUDA driver is installed");
        let context = CudaContext::new(0)?;
        // SAFETY: there is only one stream.
        unsafe { context.disable_event_tracking() };
        Ok(Self { module: context.load_module(Ptx::from_src(ptx))?, stream: context.new_stream()? })
    }

    /// A kernel with a thread for each of `items`, up to as many as the GPU holds at once.
    pub fn get(&self, name: &str, items: usize) -> Result<Twin<'_>> {
        let function = self.module.load_function(name)?;
        let processors = self.stream.context().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
        let resident = processors * function.occupancy_max_active_blocks_per_multiprocessor(THREADS, 0, None)?;
        let (blocks, threads) = ((items as u32).div_ceil(THREADS).min(resident), THREADS.min(items as u32));
        let grid = LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 };
        Ok(Twin { stream: &self.stream, function, grid })
    }
}

pub struct Twin<'a> {
    stream: &'a CudaStream,
    function: CudaFunction,
    grid: LaunchConfig,
}

impl Twin<'_> {
    pub fn arguments(&self) -> LaunchArgs<'_> {
        self.stream.launch_builder(&self.function)
    }

    /// Launches the kernel and waits for it.
    ///
    /// # Safety
    /// The arguments are those of the kernel, and its subscripts stay in their bounds.
    pub unsafe fn run(&self, arguments: &mut LaunchArgs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { arguments.launch(self.grid) }?;
        Ok(self.stream.synchronize()?)
    }
}
