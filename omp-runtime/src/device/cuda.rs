//! NVIDIA GPUs, through a driver that is loaded at run time.

use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};

use super::backend::{Backend, Stream};
use super::error::{Error, Result};
use super::handle::Found;

/// The GPUs that the driver shows, or why there are none.
pub(super) fn devices() -> Result<Vec<Found>, String> {
    // SAFETY: loading the driver runs only its own initialisers.
    if !unsafe { sys::is_culib_present() } {
        return Err("no CUDA driver is installed".to_owned());
    }
    let count = result::init().and_then(|()| result::device::get_count());
    let found = count.and_then(|count| (0..count).map(describe).collect::<Result<Vec<_>, _>>());
    match found {
        Ok(found) if found.is_empty() => Err("the CUDA driver shows no GPU".to_owned()),
        Ok(found) => Ok(found),
        Err(error) => Err(format!("the CUDA driver shows no GPU ({})", words(error))),
    }
}

fn describe(ordinal: i32) -> Result<Found, DriverError> {
    let device = result::device::get(ordinal)?;
    // SAFETY: the driver has just returned this device.
    let attribute = |which| unsafe { result::device::get_attribute(device, which) };
    let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok(Found {
        name: format!("{} (sm_{major}{minor})", result::device::get_name(device)?),
        is_emulated: false,
        shares_host_memory: attribute(Attribute::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)? != 0,
        backend: Box::new(Gpu { ordinal: ordinal as usize, context: OnceLock::new() }),
    })
}

fn words(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

fn failed(action: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| Error::Driver { action, message: words(error) }
}

struct Gpu {
    ordinal: usize,
    /// The primary context, which other CUDA libraries share. It takes memory, so only a GPU in use has one.
    context: OnceLock<Result<Arc<CudaContext>>>,
}

impl Gpu {
    /// The context, made current on this thread.
    fn bind(&self) -> Result<&Arc<CudaContext>> {
        let context = self.context.get_or_init(|| CudaContext::new(self.ordinal).map_err(failed("open the GPU")));
        let context = context.as_ref().map_err(Error::clone)?;
        context.bind_to_thread().map_err(failed("select the GPU"))?;
        Ok(context)
    }
}

impl Backend for Gpu {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        self.bind()?;
        // SAFETY: the memory is handed out as undefined.
        unsafe { result::malloc_sync(bytes) }.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { bytes },
            _ => failed("allocate memory")(error),
        })
    }

    unsafe fn free(&self, address: u64, _bytes: usize) {
        // Freeing fails only once the context is lost, and its memory with it.
        // SAFETY: the caller's promise.
        let _ = self.bind().map(|_| unsafe { result::free_sync(address) });
    }

    fn stream(&self) -> Result<Box<dyn Stream>> {
        let context = Arc::clone(self.bind()?);
        // A blocking stream is ordered after the null stream, where other libraries work by default.
        let raw = result::stream::create(result::stream::StreamKind::Default).map_err(failed("create a stream"))?;
        Ok(Box::new(GpuStream { context, raw }))
    }
}

struct GpuStream {
    context: Arc<CudaContext>,
    raw: sys::CUstream,
}

// SAFETY: the driver lets any thread use a stream.
unsafe impl Send for GpuStream {}

impl GpuStream {
    /// Makes a driver call in this stream's context, since the thread may have used another GPU in between.
    fn call(&self, action: &'static str, call: impl FnOnce() -> CUresult) -> Result<()> {
        self.context.bind_to_thread().and_then(|()| call().result()).map_err(failed(action))
    }
}

impl Stream for GpuStream {
    unsafe fn upload(&mut self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.call("copy to the GPU", || unsafe { sys::cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, self.raw) })
    }

    unsafe fn download(&mut self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.call("copy from the GPU", || unsafe { sys::cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, self.raw) })
    }

    unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.call("copy within the GPU", || unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, self.raw) })
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.call("clear memory", || unsafe { sys::cuMemsetD8Async(to, 0, bytes, self.raw) })
    }

    fn wait(&mut self) -> Result<()> {
        // SAFETY: the stream is never destroyed.
        self.call("finish its work", || unsafe { sys::cuStreamSynchronize(self.raw) })
    }
}
