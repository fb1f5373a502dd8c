//! Instructions.

use inkwell::llvm_sys::LLVMFastMathAllowContract;
use inkwell::llvm_sys::core::*;

use super::{Opcode, Ordering, Value, value};

impl<'ctx> Value<'ctx> {
    pub fn opcode(self) -> Opcode {
        llvm!(LLVMGetInstructionOpcode(self.expect(LLVMIsAInstruction)))
    }

    /// The function that holds this instruction.
    pub fn parent(self) -> Self {
        value(llvm!(LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.expect(LLVMIsAInstruction)))))
    }

    pub fn block(self) -> Self {
        value(llvm!(LLVMBasicBlockAsValue(LLVMGetInstructionParent(self.expect(LLVMIsAInstruction)))))
    }

    /// The name of the function that this value calls, or nothing.
    pub fn callee_name(self) -> String {
        self.callee().filter(|callee| callee.is_function()).map(Self::name).unwrap_or_default()
    }

    /// The pointer from which this one is computed by offsets alone.
    pub fn base(self) -> Self {
        let is_constant_offset =
            self.is(LLVMIsAConstantExpr) && llvm!(LLVMGetConstOpcode(self.0)) == Opcode::LLVMGetElementPtr;
        if self.is(LLVMIsAGetElementPtrInst) || is_constant_offset { self.operands()[0].base() } else { self }
    }

    pub fn is_volatile(self) -> bool {
        matches!(self.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore) && llvm!(LLVMGetVolatile(self.0)) != 0
    }

    /// What this value calls, if it is a call.
    pub fn callee(self) -> Option<Self> {
        (self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst)).then(|| value(llvm!(LLVMGetCalledValue(self.0))))
    }

    pub fn allow_fusing(self) {
        assert!(llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0);
        llvm!(LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(self.0) | LLVMFastMathAllowContract));
    }

    pub fn set_volatile(self, is_volatile: bool) {
        assert!(matches!(self.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore));
        llvm!(LLVMSetVolatile(self.0, is_volatile.into()));
    }

    pub fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self.expect(LLVMIsAInstruction))) != 0
    }

    /// The ordering of an `atomicrmw`.
    pub fn ordering(self) -> Ordering {
        llvm!(LLVMGetOrdering(self.expect(LLVMIsAAtomicRMWInst)))
    }

    /// Limits an atomic instruction to the threads of one scope.
    pub fn set_scope(self, scope: &str) {
        assert!(self.is_atomic());
        let id = llvm!(LLVMGetSyncScopeID(LLVMGetTypeContext(self.ty().0), scope.as_ptr().cast(), scope.len()));
        llvm!(LLVMSetAtomicSyncScopeID(self.0, id));
    }
}
