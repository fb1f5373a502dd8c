//! The parts of LLVM's C API that inkwell does not wrap, or wraps only for some kinds of value.
//!
//! A [`Value`] is a handle, like inkwell's own: it must not be used once its value is erased, or once a pass or a link
//! has run on its module. Each method checks the kind of value that its C function needs.

use std::iter::successors;
use std::marker::PhantomData;
use std::ptr::null_mut;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
pub use inkwell::llvm_sys::{LLVMAtomicOrdering as Ordering, LLVMLinkage as Linkage, LLVMOpcode as Opcode};
use inkwell::module::Module;

/// Calls the C API.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: every handle is live, by the rule of this module, and has the kind that the function needs.
        unsafe { $call }
    };
}

mod builder;
mod global;
mod instruction;

pub use builder::{Builder, choice};

/// Any value of a module: a global, an instruction, a parameter or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'ctx>(LLVMValueRef, PhantomData<&'ctx ()>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type<'ctx>(LLVMTypeRef, PhantomData<&'ctx ()>);

fn some<'ctx>(raw: LLVMValueRef) -> Option<Value<'ctx>> {
    (!raw.is_null()).then_some(Value(raw, PhantomData))
}

fn value<'ctx>(raw: LLVMValueRef) -> Value<'ctx> {
    some(raw).expect("LLVM returned a value")
}

type Step = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

/// A snapshot of a linked list, so that the caller may erase as it goes.
fn list<'ctx>(first: LLVMValueRef, next: Step) -> Vec<Value<'ctx>> {
    successors(some(first), |item| some(llvm!(next(item.0)))).collect()
}

pub fn functions<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    list(llvm!(LLVMGetFirstFunction(module.as_mut_ptr())), LLVMGetNextFunction)
}

pub fn variables<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    list(llvm!(LLVMGetFirstGlobal(module.as_mut_ptr())), LLVMGetNextGlobal)
}

pub fn aliases<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    list(llvm!(LLVMGetFirstGlobalAlias(module.as_mut_ptr())), LLVMGetNextGlobalAlias)
}

pub fn globals<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    [functions(module), variables(module), aliases(module)].concat()
}

pub fn function<'ctx>(module: &Module<'ctx>, name: &str) -> Option<Value<'ctx>> {
    some(llvm!(LLVMGetNamedFunctionWithLength(module.as_mut_ptr(), name.as_ptr().cast(), name.len())))
}

/// The calls of the function `name`.
pub fn calls_of<'ctx>(module: &Module<'ctx>, name: &str) -> Vec<Value<'ctx>> {
    let callee = function(module, name);
    callee.into_iter().flat_map(Value::users).filter(|user| user.callee() == callee).collect()
}

/// The function `name`, which is declared with the type `signature` if the module lacks it.
pub fn declare<'ctx>(module: &Module<'ctx>, name: &str, signature: Type<'ctx>) -> Value<'ctx> {
    function(module, name).unwrap_or_else(|| {
        // An intrinsic gets its attributes only if it has its name from the start.
        let name = std::ffi::CString::new(name).expect("a function's name has no NUL");
        value(llvm!(LLVMAddFunction(module.as_mut_ptr(), name.as_ptr(), signature.0)))
    })
}

/// A new internal variable in an address space, which starts as `initial`.
pub fn add_variable<'ctx>(module: &Module<'ctx>, initial: Value<'ctx>, space: u32, alignment: u32) -> Value<'ctx> {
    let new = value(llvm!(LLVMAddGlobalInAddressSpace(module.as_mut_ptr(), initial.ty().0, c"v".as_ptr(), space)));
    llvm!(LLVMSetInitializer(new.0, initial.0));
    llvm!(LLVMSetAlignment(new.0, alignment));
    new.set_linkage(Linkage::LLVMInternalLinkage);
    new
}

impl<'ctx> Type<'ctx> {
    pub fn of(ty: impl inkwell::types::AsTypeRef + 'ctx) -> Self {
        Self(ty.as_type_ref(), PhantomData)
    }

    /// The type of a function that returns this type.
    pub fn taking(self, parameters: &[Self]) -> Self {
        let mut raw: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        Self(llvm!(LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, 0)), PhantomData)
    }

    /// The type as IR spells it.
    pub fn text(self) -> String {
        let raw = llvm!(LLVMPrintTypeToString(self.0));
        let text = llvm!(std::ffi::CStr::from_ptr(raw)).to_string_lossy().into_owned();
        llvm!(LLVMDisposeMessage(raw));
        text
    }

    pub fn size(self, module: &Module<'ctx>) -> u64 {
        llvm!(LLVMABISizeOfType(LLVMGetModuleDataLayout(module.as_mut_ptr()), self.0))
    }

    /// The type of an array of this type.
    pub fn times(self, count: u64) -> Self {
        Self(llvm!(LLVMArrayType2(self.0, count)), PhantomData)
    }

    pub fn undefined(self) -> Value<'ctx> {
        value(llvm!(LLVMGetUndef(self.0)))
    }

    pub fn integer(self, number: u64) -> Value<'ctx> {
        value(llvm!(LLVMConstInt(self.0, number, 0)))
    }
}

/// Any value.
impl<'ctx> Value<'ctx> {
    fn is(self, kind: Step) -> bool {
        !llvm!(kind(self.0)).is_null()
    }

    /// The handle, for a C function that needs this kind of value.
    fn expect(self, kind: Step) -> LLVMValueRef {
        assert!(self.is(kind), "`{}` is the wrong kind of value", self.name());
        self.0
    }

    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    pub fn is_instruction(self) -> bool {
        self.is(LLVMIsAInstruction)
    }

    pub fn is_block(self) -> bool {
        self.is(LLVMIsABasicBlock)
    }

    /// Whether it is a stack slot.
    pub fn is_slot(self) -> bool {
        self.is(LLVMIsAAllocaInst)
    }

    pub fn is_global(self) -> bool {
        self.is(LLVMIsAGlobalValue)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn is_assembly(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    pub fn name(self) -> String {
        let mut length = 0;
        text(llvm!(LLVMGetValueName2(self.0, &mut length)), length)
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn ty(self) -> Type<'ctx> {
        Type(llvm!(LLVMTypeOf(self.0)), PhantomData)
    }

    /// For a variable, its initial value; for an alias, its target; for a call, the arguments and then the callee.
    pub fn operands(self) -> Vec<Self> {
        let count = if self.is(LLVMIsAUser) { llvm!(LLVMGetNumOperands(self.0)) } else { 0 };
        (0..count as u32).filter_map(|index| some(llvm!(LLVMGetOperand(self.0, index)))).collect()
    }

    pub fn users(self) -> Vec<Self> {
        let live = |raw: inkwell::llvm_sys::prelude::LLVMUseRef| (!raw.is_null()).then_some(raw);
        let uses = successors(live(llvm!(LLVMGetFirstUse(self.0))), |&raw| live(llvm!(LLVMGetNextUse(raw))));
        uses.map(|raw| value(llvm!(LLVMGetUser(raw)))).collect()
    }

    /// Makes every user use `new`, and erases this function, variable or instruction.
    pub fn replace_with(self, new: Self) {
        assert!(self.ty() == new.ty());
        llvm!(LLVMReplaceAllUsesWith(self.0, new.0));
        self.erase();
    }

    /// Erases a function, variable or instruction that nothing uses. An alias is left to dead-code elimination.
    pub fn erase(self) {
        if self.is_function() {
            llvm!(LLVMDeleteFunction(self.0));
        } else if self.is(LLVMIsAGlobalVariable) {
            llvm!(LLVMDeleteGlobal(self.0));
        } else if self.is(LLVMIsAInstruction) {
            llvm!(LLVMInstructionEraseFromParent(self.0));
        }
    }

    pub fn as_integer(self) -> Option<u64> {
        self.is(LLVMIsAConstantInt).then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    /// The text of a constant `&str`, given as this pointer and a length.
    pub fn as_text(self, length: Self) -> Option<String> {
        if length.as_integer() == Some(0) {
            return Some(String::new());
        }
        let data = *self.is(LLVMIsAGlobalVariable).then(|| self.operands())?.first()?;
        let mut size = 0;
        let start = data.is(LLVMIsAConstantDataArray).then(|| llvm!(LLVMGetAsString(data.0, &mut size)))?;
        Some(text(start, size.min(length.as_integer()? as usize)))
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> String {
        let mut length = 0;
        text(llvm!(LLVMGetInlineAsmAsmString(self.expect(LLVMIsAInlineAsm), &mut length)), length)
    }

    /// This constant pointer, as a pointer of another address space.
    pub fn cast_to(self, pointer: Type<'ctx>) -> Self {
        value(llvm!(LLVMConstPointerCast(self.expect(LLVMIsAConstant), pointer.0)))
    }

    /// The alignment of a variable or a stack slot.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(if self.is_global() { self.0 } else { self.expect(LLVMIsAAllocaInst) }))
    }

    /// The type of a function, or of what a variable or a stack slot holds.
    pub fn content_type(self) -> Type<'ctx> {
        let get = if self.is(LLVMIsAAllocaInst) { LLVMGetAllocatedType } else { LLVMGlobalGetValueType };
        assert!(self.is_global() || self.is(LLVMIsAAllocaInst));
        Type(llvm!(get(self.0)), PhantomData)
    }
}

fn text(start: *const std::ffi::c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(start.cast(), length))).into_owned()
}

/// A module whose functions are read from `bitcode` only when a link needs them.
pub fn read_lazily<'ctx>(context: &'ctx inkwell::context::Context, bitcode: &[u8]) -> Option<Module<'ctx>> {
    let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr()));
    let mut module = null_mut();
    let failed =
        llvm!(inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2(context.raw(), buffer, &mut module));
    (failed == 0).then(|| llvm!(Module::new(module)))
}

/// Sets an option of LLVM's command line, once in the process.
pub fn set_option(option: &std::ffi::CStr) {
    let line = [c"omp".as_ptr(), option.as_ptr()];
    llvm!(inkwell::llvm_sys::support::LLVMParseCommandLineOptions(2, line.as_ptr(), c"".as_ptr()));
}
