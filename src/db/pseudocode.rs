//! Follows the indices of the packed pseudocode.

use super::language::{FunctionBody, IntegerId, ListId, NameId, Node, NodeId, PseudocodeText, ScopeId, Subroutine};
use super::{EntryId, TargetId, TargetSet, db};

impl NodeId {
    pub fn get(self) -> Node {
        db().pseudocode.nodes[self.index()]
    }
}

impl ListId {
    pub fn get(self) -> &'static [NodeId] {
        &db().pseudocode.lists[self.index()]
    }
}

impl IntegerId {
    pub fn bytes(self) -> &'static [u8] {
        &db().pseudocode.integers[self.index()]
    }
}

impl ScopeId {
    pub fn get(self) -> TargetSet {
        db().pseudocode.scopes[self.index()]
    }
}

impl NameId {
    /// `None` for a name that no pseudocode has.
    pub fn find(name: &str) -> Option<Self> {
        db().pseudocode.numbers.get(name).copied()
    }

    pub fn get(self) -> &'static str {
        &db().pseudocode.names[self.index()]
    }

    pub fn function(self, target: TargetId) -> Option<&'static Subroutine> {
        let all = &db().pseudocode.functions;
        let named = all[all.partition_point(|function| function.name.index() < self.index())..].iter();
        named.take_while(|function| function.name == self).find(|function| function.targets.contains(target))
    }
}

impl EntryId {
    pub fn operation(self) -> &'static PseudocodeText {
        &db().pseudocode.operations[self.index()]
    }

    /// Whether it has an operation, all of whose functions are modelled on a target.
    pub fn can_run(self, target: TargetId) -> bool {
        let operation = self.operation();
        let used = operation.uses.iter().filter(|used| used.1.get().contains(target));
        let mut functions = used.filter_map(|used| used.0.function(target));
        operation.body.is_some()
            && self.has_operation_on(target)
            && !functions.any(|function| matches!(function.body, FunctionBody::Unmodelled(_)))
    }

    /// Whether any line of its operation is for a target.
    pub fn has_operation_on(self, target: TargetId) -> bool {
        self.operation().lines.iter().any(|line| line.scope.get().contains(target))
    }

    /// The lines of its operation that a target has.
    pub fn operation_text(self, target: Option<TargetId>) -> String {
        let lines = self.operation().lines.iter();
        let shown = lines.filter(|line| target.is_none_or(|target| line.scope.get().contains(target)));
        shown.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}

impl PseudocodeText {
    /// Whether it names an operand, a modifier, a piece of state or a function, itself or through its functions.
    pub fn names(&self, name: &str, target: TargetId) -> bool {
        self.uses.iter().any(|used| used.0.get() == name && used.1.get().contains(target))
    }
}
