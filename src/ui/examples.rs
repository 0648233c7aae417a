//! A link such as `#spatial/example` opens that workflow's example, and runs it.

use leptos::prelude::*;

use super::project::Desk;
use super::view::{Place, Route};
use crate::jobs::PotencyRequest;

pub fn open_as_linked(route: Memo<Route>, desk: Desk) {
    let (Desk { spatial, bulk, prepare, potency, .. }, opening) = (desk, RwSignal::new(None));
    Effect::new(move || {
        let Route { place, rest } = route.get();
        let open: &dyn Fn() = match place {
            _ if rest != "example" => return,
            Place::Spatial => &|| spatial.open_example(),
            Place::Bulk => &|| bulk.open_example(),
            Place::Prepare => &|| prepare.open_example(),
            Place::Potency => &|| potency.cells.replace(PotencyRequest::example().setup),
            _ => return,
        };
        // So that Back and Reload do not run it again.
        _ = location().replace(&place.link());
        if untrack(|| !desk.is_at_work() && desk.may_replace(Some(place))) {
            untrack(open);
            opening.set(Some(place));
        }
    });
    Effect::new(move || {
        let (pending, can_run, run): (_, _, &dyn Fn()) = match opening.get() {
            Some(Place::Spatial) => (spatial.inputs.pending.get(), spatial.can_run(), &|| spatial.run()),
            Some(Place::Bulk) => (bulk.inputs.pending.get(), bulk.obstacle().is_none(), &|| bulk.run()),
            Some(Place::Prepare) => (prepare.pending.get(), prepare.can_run(), &|| prepare.run(|| {})),
            Some(Place::Potency) => (potency.cells.pending.get(), potency.can_run(), &|| potency.run()),
            _ => return,
        };
        if pending == 0 {
            opening.set(None);
            if can_run {
                untrack(run);
            }
        }
    });
}
