//! The limits of a file of rule tables. docs/limits.md lists each of them.

pub const MAX_TABLE_COUNT: usize = 100;
/// Rows of one table, and entries of `[[after]]`.
pub const MAX_TABLE_ROW_COUNT: usize = 500;
/// Rows of all tables.
pub const MAX_ROW_COUNT: usize = 2_000;
pub const MAX_KEY_COUNT: usize = 100;
pub const MAX_CHOICE_COUNT: usize = 100;
pub const MAX_COUNTER_COUNT: usize = 32;
/// Distinct names that `let` sets.
pub const MAX_LOCAL_COUNT: usize = 32;
/// Distinct readings of a roll's first dice, such as `natural` and `count(4-6)`.
pub const MAX_STATISTIC_COUNT: usize = 24;
/// Effects of one `do`.
pub const MAX_EFFECT_COUNT: usize = 50;
/// Characters of one expression, range, name or label.
pub const MAX_CELL_LEN: usize = 1_000;
/// Operands of one expression.
pub const MAX_OPERAND_COUNT: usize = 100;
pub const MAX_BRACKET_DEPTH: usize = 20;
/// Steps of one casting that wait for a table to be resolved.
pub const MAX_PENDING_STEP_COUNT: u32 = 1_000;
/// Passes of loops in one sampled casting. It is below the engine's limit, whose error has no location.
pub const MAX_CASTING_STEP_COUNT: u32 = 20_000;
/// Waiting rolls on tables that can loop, beyond which enumeration truncates a path. For a row of chance `p` that rolls
/// twice more, that leaves out `(p / (1 - p))^100`, which is below 1e-15 up to `p` = 0.41. If what is left out is not
/// negligible, the engine simulates.
pub const MAX_ENUMERATED_LOOP_DEPTH: u32 = 100;
