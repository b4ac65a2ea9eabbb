//! From wasm text to a race against the built-in variants.

use crate::{
    app::App,
    protocol::{Assemble, Command},
    running::{Channel, Plan},
};
use lanebench_model::GroupName;
use lanebench_site::editing::Diagnostic;

pub async fn plan(app: &App, experiment: &str, text: String) -> Result<Plan, Diagnostic> {
    let known = app
        .catalogue
        .experiment(experiment)
        .and_then(|it| Some((it.clone(), *it.default_sizes.last()?)));
    let (experiment, size) = known.ok_or(Diagnostic::unlocated(
        "This code is for an experiment that this page does not have.",
    ))?;
    let group = GroupName { experiment: experiment.name.clone(), size };
    let module =
        Channel::assemble(&Assemble::Text { text, experiment }).await.map_err(|error| {
            Diagnostic::unlocated(format!("The assembler could not be used: {error}."))
        })??;
    let modules = app.catalogue.modules.clone();
    let verify = Command::Verify { modules, group: group.clone(), guest: module.clone() };
    Channel::request_output(&verify)
        .await
        .map_err(|error| Diagnostic::unlocated(format!("{error}.")))?;
    Ok(Plan { guests: vec![module], natively: Vec::new(), ..app.plan(vec![group], 3.0) })
}
