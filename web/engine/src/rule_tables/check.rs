//! Finds the slips of rule tables, each at its cell, and the chance of each row.

use serde::{Deserialize, Serialize};
use spellodds::Error;
use spellodds::engine::{Estimate, Options};
use spellodds::report::Style;
use spellodds::rules::ErrorList;
use spellodds::scenario::Draft;
use spellodds::scenario::rule_tables::{TableKind, get_undeclared_name, locate_cell};
use spellodds::study::{TableChances, compute_row_chances};
use tsify::Tsify;

use super::address::Address;
use super::edit::RuleEdit;
use super::effect::EffectKind;
use super::names::{NameKind, is_same_name};
use super::view::{EffectList, RuleRows, RulesView};
use crate::diagnostic::ErrorView;
use crate::files::file_index::FileIndex;
use crate::files::virtual_fs::VirtualFs;

/// The maximum number of slips that are patched to obtain provisional chances.
const MAX_PATCH_COUNT: usize = 8;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct RulesCheckRequest {
    pub files: VirtualFs,
    /// The scenario that supplies the keys and the plan.
    pub path: String,
}

#[derive(Debug, Default, Serialize, Tsify)]
pub struct RulesCheck {
    pub slips: Vec<Slip>,
    /// Empty if a slip prevents them.
    pub chances: Vec<RowChanceView>,
    /// What the chances rest on.
    pub notes: Vec<&'static str>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Slip {
    /// The row, table or declaration under which the message is shown. `None` for the file as a whole.
    pub owner: Option<Address>,
    /// The cell or effect at fault, if the grids show it.
    pub cell: Option<Address>,
    pub error: ErrorView,
    pub fixes: Vec<SlipFix>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct SlipFix {
    pub label: String,
    pub edit: RuleEdit,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RowChanceView {
    /// A row, or a table's list of rows for the results that no row matches.
    pub address: Address,
    pub over_plan: ChanceFigure,
    pub first_casting: ChanceFigure,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ChanceFigure {
    pub text: String,
    pub fraction: f64,
}

/// A row, table or declaration, and the cells that it shows.
struct Owner<'a> {
    address: &'a Address,
    cells: Vec<&'a Address>,
    effects: Option<&'a EffectList>,
}

impl RulesCheckRequest {
    pub fn check(&self) -> RulesCheck {
        let Some(rules_path) = FileIndex::new(&self.files).find_script(&self.path) else {
            return RulesCheck::default();
        };
        let view = RulesView::parse(self.files.get_text(rules_path));
        let mut check = RulesCheck::default();
        let tables = match self.compute_chances(&self.files) {
            Ok(tables) => tables,
            Err(errors) => {
                let slips = errors.iter().filter_map(|error| self.locate_slip(error, rules_path, view.as_ref()));
                check.slips = slips.collect();
                let Some(tables) = self.compute_provisional_chances(rules_path, errors) else { return check };
                check.notes.push("Until the slips are mended, a result with no row is taken to do nothing.");
                tables
            }
        };
        if tables.iter().any(|table| !table.is_exact) {
            check.notes.push("These chances are simulated, since the exact answer is too large.");
        }
        check.chances = view.map(|view| list_chances(&view, &tables)).unwrap_or_default();
        check
    }

    fn compute_chances(&self, files: &VirtualFs) -> Result<Vec<TableChances>, Vec<Error>> {
        let scenario = Draft::read(files.mount(), self.path.as_ref()).and_then(Draft::build);
        let tables = scenario.and_then(|scenario| compute_row_chances(&scenario, &Options::default()));
        tables.map_err(|error| ErrorList::from(error).into_vec())
    }

    /// Computes the chances of an unfinished file, in a copy without its gaps and its unused declarations.
    fn compute_provisional_chances(&self, rules_path: &str, mut errors: Vec<Error>) -> Option<Vec<TableChances>> {
        let mut files = self.files.clone();
        for _ in 0..MAX_PATCH_COUNT {
            let text = files.get_text(rules_path);
            let patch = create_patch(&Address::from(locate_cell(errors.first()?)?), &RulesView::parse(text)?)?;
            files.insert(rules_path, patch.apply(text).ok()?);
            match self.compute_chances(&files) {
                Ok(tables) => return Some(tables),
                Err(remaining_errors) => errors = remaining_errors,
            }
        }
        None
    }

    /// Returns `None` if `error` is not in the file at `rules_path`.
    fn locate_slip(&self, error: &Error, rules_path: &str, view: Option<&RulesView>) -> Option<Slip> {
        let mut error_view = ErrorView::from(error);
        let span = error_view.span.as_mut().filter(|span| self.files.resolve(&span.path) == Some(rules_path))?;
        span.path = rules_path.into();
        let address = Address::from(locate_cell(error).unwrap_or_default());
        let owners = view.map(list_owners).unwrap_or_default().into_iter();
        let owner = owners.filter(|owner| address.starts_with(owner.address)).max_by_key(|owner| owner.address.0.len());
        let Some(owner) = owner else {
            return Some(Slip { owner: None, cell: None, error: error_view, fixes: Vec::new() });
        };

        // The address of an effect that is a bare string has no index.
        let mut effects = owner.effects.into_iter().flat_map(|list| list.items.iter().map(move |item| (list, item)));
        let effect = effects
            .find(|(list, item)| address.starts_with(&item.address) || address == list.address)
            .map(|(_, item)| item);
        let cell = owner.cells.iter().copied().find(|cell| address.starts_with(cell));
        let fixes = get_undeclared_name(error).map(|name| {
            let target = effect.filter(|item| is_same_name(&item.effect.name, name));
            list_declaration_fixes(name, target.map(|item| item.effect.kind))
        });
        Some(Slip {
            owner: Some(owner.address.clone()),
            cell: effect.map(|item| &item.address).or(cell).cloned(),
            error: error_view,
            fixes: fixes.unwrap_or_default(),
        })
    }
}

/// Returns the edit that removes the slip at `address`, if that is a gap in a table or an unused declaration. For any
/// other slip at such an address, the patched file still fails.
fn create_patch(address: &Address, view: &RulesView) -> Option<RuleEdit> {
    if let Some(table) =
        view.tables.iter().find(|table| *address == table.roll.address || *address == table.rows.address)
    {
        return Some(RuleEdit::InsertRow { rows: table.rows.address.clone(), index: usize::MAX });
    }
    let declarations = view.keys.iter().chain(&view.counters).chain(&view.tallies).map(|item| &item.address);
    let mut removable = declarations.chain(view.tables.iter().skip(1).map(|table| &table.address));
    removable.any(|declaration| declaration == address).then(|| RuleEdit::Remove { address: address.clone() })
}

fn list_owners(view: &RulesView) -> Vec<Owner<'_>> {
    let mut owners = Vec::new();
    for table in &view.tables {
        let cells = [&table.roll, &table.choose].into_iter().chain(&table.requires).map(|cell| &cell.address);
        let cells = cells.chain([&table.rows.address]);
        owners.push(Owner { address: &table.address, cells: cells.collect(), effects: Some(&table.effects) });
    }
    for row in view.tables.iter().map(|table| &table.rows).chain([&view.after]).flat_map(|rows| &rows.items) {
        let cells = [&row.total, &row.natural, &row.when, &row.label].map(|cell| &cell.address);
        owners.push(Owner { address: &row.address, cells: cells.into(), effects: Some(&row.effects) });
    }
    for declaration in view.keys.iter().chain(&view.counters).chain(&view.tallies) {
        let cells = declaration.fields.iter().map(|field| &field.cell.address).collect();
        owners.push(Owner { address: &declaration.address, cells, effects: None });
    }
    owners
}

/// Lists the ways to declare `name`. `target_of` is the kind of the effect whose target it is, if any.
fn list_declaration_fixes(name: &str, target_of: Option<EffectKind>) -> Vec<SlipFix> {
    let counter = (NameKind::Counter, "", "a counter");
    let tally = (NameKind::Tally, "", "a tally");
    let declarations = match target_of {
        Some(EffectKind::Roll) => vec![(NameKind::Table, "", "a table")],
        Some(EffectKind::Name) => vec![tally],
        Some(EffectKind::Add) => vec![tally, counter],
        Some(_) => vec![counter],
        None if name.contains('.') => vec![(NameKind::Key, "", "a key")],
        None => vec![
            (NameKind::Key, "spell.", "a key of the spell"),
            (NameKind::Key, "caster.", "a key of the caster"),
            counter,
        ],
    };
    let fixes = declarations.into_iter().map(|(kind, prefix, description)| SlipFix {
        label: format!("Make {name} {description}"),
        edit: RuleEdit::Declare { kind, name: format!("{prefix}{name}"), effects: None },
    });
    fixes.collect()
}

fn list_chances(view: &RulesView, tables: &[TableChances]) -> Vec<RowChanceView> {
    let mut chances = Vec::new();
    for table in tables {
        let rows: Option<&RuleRows> = match table.kind {
            TableKind::Cast => view.tables.first().map(|cast| &cast.rows),
            TableKind::Named => {
                view.tables.iter().skip(1).find(|named| named.name == table.name).map(|named| &named.rows)
            }
            TableKind::After => Some(&view.after),
        };
        let Some(rows) = rows else { continue };
        // A row past the last of the view is the one that `create_patch` added.
        let addresses = rows.items.iter().map(|row| &row.address).chain([&rows.address]);
        chances.extend(addresses.zip(&table.rows).map(|(address, row)| RowChanceView {
            address: address.clone(),
            over_plan: format_chance(row.estimates[0]),
            first_casting: format_chance(row.estimates[1]),
        }));
    }
    chances
}

fn format_chance(chance: Option<Estimate>) -> ChanceFigure {
    let text = Style::default().figure(chance, true).text().into();
    ChanceFigure { text, fraction: chance.map_or(0.0, |estimate| estimate.value) }
}
