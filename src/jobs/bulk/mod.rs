//! The jobs of Bulk: the check, the fit with its files, and the questions about a finished one.

mod assign;
mod check;
mod outputs;
mod overview;
mod relations;
mod run;
mod self_test;

pub use relations::{MakeUp, RelateRequest, Relation, SampleColumns, SurvivalColumns};
pub(super) use run::Fitted;
pub use run::{BulkRequest, BulkResult};
