//! The intrinsics.

mod hint;
mod integer;
mod memory;
mod vector;

use bezoar_ir::Intrinsic;
use bezoar_num::Domain;

use crate::call::Site;
use crate::exec::Result;
use crate::{Exec, Value};

impl<D: Domain> Exec<'_, D> {
    /// The result of an intrinsic, or `None` for one that is known only by its attributes.
    pub(crate) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        let families = [
            Self::integer_intrinsic,
            Self::memory_intrinsic,
            Self::hint_intrinsic,
            Self::vector_intrinsic,
            Self::float_intrinsic,
        ];
        families.into_iter().find_map(|family| family(self, intrinsic, site, args).transpose()).transpose()
    }
}
