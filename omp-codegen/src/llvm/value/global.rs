//! Functions and variables.

use std::iter::successors;
use std::ptr::null_mut;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMVisibility, comdat};

use super::{Linkage, Value, list, value};

fn attribute_kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

impl<'ctx> Value<'ctx> {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.expect(LLVMIsAGlobalValue))) != 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.expect(LLVMIsAGlobalValue)))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetVisibility(self.expect(LLVMIsAGlobalValue), LLVMVisibility::LLVMDefaultVisibility));
        llvm!(LLVMSetLinkage(self.0, linkage));
        if self.is(LLVMIsAGlobalObject) {
            llvm!(comdat::LLVMSetComdat(self.0, null_mut()));
        }
    }

    pub fn section(self) -> String {
        let start = llvm!(LLVMGetSection(self.expect(LLVMIsAGlobalValue)));
        if start.is_null() { String::new() } else { llvm!(std::ffi::CStr::from_ptr(start)).to_string_lossy().into() }
    }

    pub fn set_section(self, name: &str) {
        let name = std::ffi::CString::new(name).expect("a section's name has no NUL");
        llvm!(LLVMSetSection(self.expect(LLVMIsAGlobalObject), name.as_ptr()));
    }

    pub fn is_mutable(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.expect(LLVMIsAGlobalVariable))) == 0
    }

    pub fn set_immutable(self) {
        llvm!(LLVMSetGlobalConstant(self.expect(LLVMIsAGlobalVariable), 1));
    }

    pub fn set_alignment(self, alignment: u32) {
        llvm!(LLVMSetAlignment(self.expect(LLVMIsAGlobalVariable), alignment));
    }

    pub fn set_thread_local(self) {
        llvm!(LLVMSetThreadLocal(self.expect(LLVMIsAGlobalVariable), 1));
    }

    /// With `None`, the variable becomes a declaration.
    pub fn set_initial(self, initial: Option<Self>) {
        llvm!(LLVMSetInitializer(self.expect(LLVMIsAGlobalVariable), initial.map_or(null_mut(), |initial| initial.0)));
    }

    pub fn blocks(self) -> Vec<Self> {
        let live = |raw: inkwell::llvm_sys::prelude::LLVMBasicBlockRef| (!raw.is_null()).then_some(raw);
        let first = llvm!(LLVMGetFirstBasicBlock(self.expect(LLVMIsAFunction)));
        let blocks = successors(live(first), |&block| live(llvm!(LLVMGetNextBasicBlock(block))));
        blocks.map(|block| value(llvm!(LLVMBasicBlockAsValue(block)))).collect()
    }

    /// Those of a function, or of one of its blocks.
    pub fn instructions(self) -> Vec<Self> {
        if self.is_block() {
            list(llvm!(LLVMGetFirstInstruction(LLVMValueAsBasicBlock(self.0))), LLVMGetNextInstruction)
        } else {
            self.blocks().into_iter().flat_map(Self::instructions).collect()
        }
    }

    pub fn parameters(self) -> Vec<Self> {
        list(llvm!(LLVMGetFirstParam(self.expect(LLVMIsAFunction))), LLVMGetNextParam)
    }

    pub fn remove_personality(self) {
        llvm!(LLVMSetPersonalityFn(self.expect(LLVMIsAFunction), null_mut()));
    }

    pub fn has_attribute(self, name: &str) -> bool {
        let function = self.expect(LLVMIsAFunction);
        !llvm!(LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name))).is_null()
    }

    /// Adds `name` or `name=value` to a function.
    pub fn add_attribute(self, attribute: &str) {
        let context = llvm!(LLVMGetTypeContext(self.ty().0));
        let attribute = match attribute.split_once('=') {
            Some((name, value)) => {
                let (name_length, length) = (name.len() as u32, value.len() as u32);
                llvm!(LLVMCreateStringAttribute(
                    context,
                    name.as_ptr().cast(),
                    name_length,
                    value.as_ptr().cast(),
                    length
                ))
            }
            None => llvm!(LLVMCreateEnumAttribute(context, attribute_kind(attribute), 0)),
        };
        llvm!(LLVMAddAttributeAtIndex(self.expect(LLVMIsAFunction), LLVMAttributeFunctionIndex, attribute));
    }

    /// Removes an attribute from a function, or one of LLVM's own from a call.
    pub fn remove_attribute(self, name: &str) {
        let index = LLVMAttributeFunctionIndex;
        match attribute_kind(name) {
            0 => llvm!(LLVMRemoveStringAttributeAtIndex(
                self.expect(LLVMIsAFunction),
                index,
                name.as_ptr().cast(),
                name.len() as u32
            )),
            kind if self.is_function() => llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, index, kind)),
            kind => llvm!(LLVMRemoveCallSiteEnumAttribute(self.expect(LLVMIsACallInst), index, kind)),
        }
    }

    /// Sets the calling convention of a function or a call.
    pub fn set_convention(self, convention: inkwell::llvm_sys::LLVMCallConv) {
        if self.is_function() {
            llvm!(LLVMSetFunctionCallConv(self.0, convention as u32));
        } else {
            llvm!(LLVMSetInstructionCallConv(self.expect(LLVMIsACallInst), convention as u32));
        }
    }
}
