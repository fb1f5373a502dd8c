//! NVIDIA GPUs, through a driver that is loaded at run time.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};

use super::backend::{Backend, Code, Found, Grid, Rows, Stream};
use super::error::{Error, Result};
use super::image::{Entry, Image, Need};
use crate::control::Report;
use crate::trace::Direction;

/// The team size when no clause gives one: that of most hand-written kernels.
const DEFAULT_THREADS: i32 = 256;
/// The stack of each thread of a kernel with recursion or `dyn`. The driver's own default is 1 KiB.
const STACK_BYTES: usize = 8 << 10;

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
        backend: Box::new(Gpu {
            ordinal: ordinal as usize,
            sm: (10 * major + minor) as u64,
            processors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            context: OnceLock::new(),
        }),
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
    /// The compute capability, such as 90.
    sm: u64,
    processors: usize,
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

    fn report(&self) -> Result<(NonNull<Report>, u64)> {
        self.bind()?;
        let (failed, mut address) = (failed("pin host memory"), 0);
        // SAFETY: the memory is as large as a report, aligned to a page, and never freed.
        unsafe {
            let report = result::malloc_host(size_of::<Report>(), sys::CU_MEMHOSTALLOC_DEVICEMAP).map_err(&failed)?;
            report.write_bytes(0, size_of::<Report>());
            sys::cuMemHostGetDevicePointer_v2(&mut address, report, 0).result().map_err(&failed)?;
            Ok((NonNull::new_unchecked(report.cast()), address))
        }
    }

    fn accepts(&self, image: &Image) -> Result<()> {
        let mut version = 0;
        // SAFETY: the driver only writes the number.
        unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(failed("tell its version"))?;
        let cause = if self.sm < image.sm {
            format!("the kernels need sm_{}, and the GPU is sm_{}; see OMP_OFFLOAD_ARCH", image.sm, self.sm)
        } else if version < 11_000 {
            format!(
                "the kernels need CUDA 11.0, and the driver has {}.{}; update it",
                version / 1000,
                version % 1000 / 10
            )
        } else {
            return Ok(());
        };
        Err(Error::NoCode { cause })
    }

    fn load(&self, entry: &'static Entry) -> Result<Code> {
        let context = self.bind()?;
        let failed = failed("load a kernel");
        if entry.needs(Need::Stack) {
            let (limit, bytes) = (sys::CUlimit::CU_LIMIT_STACK_SIZE, crate::env::settings().stack_size);
            // What suits a thread of the host would fill a GPU, which has a hundred thousand.
            let bytes = bytes.filter(|&bytes| bytes <= 8 * STACK_BYTES).unwrap_or(STACK_BYTES);
            if context.get_limit(limit).map_err(&failed)? < bytes {
                context.set_limit(limit, bytes).map_err(&failed)?;
            }
        }
        let module = compile(entry)?;
        let mut function = ptr::null_mut();
        // SAFETY: the module is never unloaded, and a NUL follows the name.
        unsafe {
            sys::cuModuleGetFunction(&mut function, module, entry.name.items().as_ptr().cast())
                .result()
                .map_err(&failed)?;
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
            let most = result::function::get_function_attribute(function, most).map_err(&failed)?;
            let threads = most.min(DEFAULT_THREADS);
            let teams =
                result::occupancy::max_active_block_per_multiprocessor(function, threads, 0).map_err(&failed)?;
            Ok(Code {
                entry,
                handle: function.expose_provenance(),
                default_threads: threads as usize,
                max_threads: most as usize,
                resident_teams: teams.max(1) as usize * self.processors,
            })
        }
    }
}

/// Has the driver compile a kernel's PTX in the current context.
fn compile(entry: &Entry) -> Result<sys::CUmodule> {
    use sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    let (mut module, mut log) = (ptr::null_mut(), [0u8; 2048]);
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
    let ptx = entry.ptx.items().as_ptr().cast();
    // SAFETY: a NUL follows the PTX, and each option has its value.
    let status = unsafe { sys::cuModuleLoadDataEx(&mut module, ptx, 2, options.as_mut_ptr(), values.as_mut_ptr()) };
    status.result().map(|()| module).map_err(|error| match error.0 {
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => Error::NoCode {
            cause: "the CUDA driver is too old for the kernels; update it, or build with OMP_OFFLOAD_ARCH=sm_70"
                .to_owned(),
        },
        _ => {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            Error::Driver { action: "compile a kernel", message: format!("{}\n{log}", words(error)) }
        }
    })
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

    unsafe fn copy_rows(&mut self, direction: Direction, rows: Rows) -> Result<()> {
        use sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE as DEVICE, CU_MEMORYTYPE_HOST as HOST};
        // The driver's limit on a pitch is an `int`.
        if rows.count == 1 || i32::try_from(rows.pitch).is_err() {
            // SAFETY: the caller vouches for every row.
            return unsafe { rows.copy_each(self, direction) };
        }
        let (source, destination) = if direction == Direction::ToDevice { (HOST, DEVICE) } else { (DEVICE, HOST) };
        // Of each side's addresses, the driver reads the one that its memory type names.
        let request = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: source,
            srcHost: rows.host.cast(),
            srcDevice: rows.device,
            srcArray: ptr::null_mut(),
            srcPitch: rows.pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: destination,
            dstHost: rows.host.cast(),
            dstDevice: rows.device,
            dstArray: ptr::null_mut(),
            dstPitch: rows.pitch,
            WidthInBytes: rows.width,
            Height: rows.count,
        };
        // SAFETY: the caller vouches for every row.
        self.call("copy rows", || unsafe { sys::cuMemcpy2DAsync_v2(&request, self.raw) })
    }

    unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.call("copy within the GPU", || unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, self.raw) })
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.call("clear memory", || unsafe { sys::cuMemsetD8Async(to, 0, bytes, self.raw) })
    }

    unsafe fn launch(&mut self, code: &Code, grid: Grid, mut control: u64, arguments: *const u8) -> Result<()> {
        let (function, Grid { teams, threads }) = (ptr::with_exposed_provenance_mut(code.handle), grid);
        let mut parameters: [*mut c_void; 2] = [(&raw mut control).cast(), arguments.cast_mut().cast()];
        // SAFETY: the caller vouches for the kernel. The driver copies the parameters before it returns.
        self.call("launch a kernel", || unsafe {
            sys::cuLaunchKernel(
                function,
                teams,
                1,
                1,
                threads,
                1,
                1,
                0,
                self.raw,
                parameters.as_mut_ptr(),
                ptr::null_mut(),
            )
        })
    }

    fn wait(&mut self) -> Result<()> {
        // SAFETY: the stream is never destroyed. It knows its context, so that need not be current.
        unsafe { sys::cuStreamSynchronize(self.raw) }.result().map_err(failed("finish its work"))
    }
}
