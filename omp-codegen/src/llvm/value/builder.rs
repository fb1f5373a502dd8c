//! New instructions and functions.

use std::marker::PhantomData;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMBuilderRef;
use inkwell::module::Module;

use super::{Linkage, Ordering, Type, Value, value};

impl<'ctx> Value<'ctx> {
    /// A builder of instructions just before this one.
    pub fn before(self) -> Builder<'ctx> {
        let builder = llvm!(LLVMCreateBuilderInContext(LLVMGetTypeContext(self.ty().0)));
        llvm!(LLVMPositionBuilderBefore(builder, self.expect(LLVMIsAInstruction)));
        Builder(builder, PhantomData)
    }

    /// A builder of instructions just after this one, which does not end its block.
    pub fn after(self) -> Builder<'ctx> {
        value(llvm!(LLVMGetNextInstruction(self.expect(LLVMIsAInstruction)))).before()
    }

    /// The operands that are no constants.
    pub fn inputs(self) -> Vec<Self> {
        self.operands().into_iter().filter(|operand| !operand.is_constant()).collect()
    }

    /// A new function that does what this instruction does, with its inputs as parameters.
    pub fn outline(self, module: &Module<'ctx>, name: &str) -> Self {
        let function = inline_function(module, self.ty(), &self.inputs());
        function.set_name(name);
        let builder = Builder::in_new_block(function);
        builder.give_back(builder.copy(self, &function.parameters()));
        function
    }
}

/// A new function with no blocks yet, whose parameters have the types of `like`.
fn inline_function<'ctx>(module: &Module<'ctx>, result: Type<'ctx>, like: &[Value<'ctx>]) -> Value<'ctx> {
    let signature = result.taking(&like.iter().map(|model| model.ty()).collect::<Vec<_>>());
    let function = value(llvm!(LLVMAddFunction(module.as_mut_ptr(), c"new".as_ptr(), signature.0)));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.add_attribute("alwaysinline");
    function
}

/// A new function that passes its other arguments to `then` if its first is true, and else to any `otherwise`.
pub fn choice<'ctx>(module: &Module<'ctx>, then: Value<'ctx>, otherwise: Option<Value<'ctx>>) -> Value<'ctx> {
    let condition = Type::of(module.get_context().bool_type()).undefined();
    let result = Type(llvm!(LLVMGetReturnType(then.content_type().0)), PhantomData);
    let function = inline_function(module, result, &[&[condition], &then.parameters()[..]].concat());
    let (entry, parameters) = (Builder::in_new_block(function), function.parameters());
    let [then, otherwise] = [Some(then), otherwise].map(|callee| {
        let builder = Builder::in_new_block(function);
        builder.give_back(callee.map_or_else(|| result.undefined(), |callee| builder.call(callee, &parameters[1..])));
        llvm!(LLVMGetInsertBlock(builder.0))
    });
    llvm!(LLVMBuildCondBr(entry.0, parameters[0].0, then, otherwise));
    function
}

pub struct Builder<'ctx>(LLVMBuilderRef, PhantomData<&'ctx ()>);

impl<'ctx> Builder<'ctx> {
    fn in_new_block(function: Value<'ctx>) -> Self {
        let context = llvm!(LLVMGetTypeContext(function.ty().0));
        let block = llvm!(LLVMAppendBasicBlockInContext(context, function.expect(LLVMIsAFunction), c"".as_ptr()));
        let builder = llvm!(LLVMCreateBuilderInContext(context));
        llvm!(LLVMPositionBuilderAtEnd(builder, block));
        Self(builder, PhantomData)
    }

    /// Returns `result`, which may be void.
    fn give_back(&self, result: Value<'ctx>) {
        let is_void = result.ty().text() == "void";
        llvm!(if is_void { LLVMBuildRetVoid(self.0) } else { LLVMBuildRet(self.0, result.0) });
    }

    /// A copy of `instruction` with other inputs.
    pub fn copy(&self, instruction: Value<'ctx>, inputs: &[Value<'ctx>]) -> Value<'ctx> {
        let copy = llvm!(LLVMInstructionClone(instruction.expect(LLVMIsAInstruction)));
        let places = (0..).zip(instruction.operands()).filter(|(_, operand)| !operand.is_constant());
        for ((index, _), input) in places.zip(inputs) {
            llvm!(LLVMSetOperand(copy, index, input.0));
        }
        llvm!(LLVMInsertIntoBuilder(self.0, copy));
        value(copy)
    }

    pub fn freeze(&self, frozen: Value<'ctx>) -> Value<'ctx> {
        value(llvm!(LLVMBuildFreeze(self.0, frozen.0, c"".as_ptr())))
    }

    pub fn call(&self, function: Value<'ctx>, arguments: &[Value<'ctx>]) -> Value<'ctx> {
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (signature, count) = (function.content_type().0, raw.len() as u32);
        value(llvm!(LLVMBuildCall2(self.0, signature, function.0, raw.as_mut_ptr(), count, c"".as_ptr())))
    }

    /// A stack slot, in the address space that the module's target has for them.
    pub fn slot(&self, ty: Type<'ctx>) -> Value<'ctx> {
        value(llvm!(LLVMBuildAlloca(self.0, ty.0, c"".as_ptr())))
    }

    pub fn slot_like(&self, model: Value<'ctx>) -> Value<'ctx> {
        let slot = self.slot(model.content_type());
        llvm!(LLVMSetAlignment(slot.0, model.alignment()));
        slot
    }

    pub fn cast(&self, pointer: Value<'ctx>, to: Type<'ctx>) -> Value<'ctx> {
        value(llvm!(LLVMBuildPointerCast(self.0, pointer.0, to.0, c"".as_ptr())))
    }

    pub fn load(&self, ty: Type<'ctx>, place: Value<'ctx>) -> Value<'ctx> {
        value(llvm!(LLVMBuildLoad2(self.0, ty.0, place.0, c"".as_ptr())))
    }

    pub fn store(&self, variable: Value<'ctx>, new: Value<'ctx>) -> Value<'ctx> {
        value(llvm!(LLVMBuildStore(self.0, new.0, variable.0)))
    }

    pub fn fence(&self, ordering: Ordering) -> Value<'ctx> {
        value(llvm!(LLVMBuildFence(self.0, ordering, 0, c"".as_ptr())))
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}
