//! The templates of expressions and statements, by type. `templates.rs` explains their holes.
//!
//! An operand that would often make its operator panic is usually tamed. A float goes through
//! `quiet` before its bits can show, and through `+ 0.0` after `min` or `max`.

use crate::expressions::Typing;
use crate::scope::Access;
use crate::types::Type;

type Table = &'static [&'static str];

/// A table that is listed twice is twice as likely.
pub fn expressions(ty: &Type, typing: Typing) -> Vec<Table> {
    let mut tables = match ty {
        Type::Int(int) => {
            let by_sign = if int.signed { SIGNED } else { UNSIGNED };
            vec![ARITHMETIC, INT_OPERATORS, INT_OPERATORS, INT_CASTS, INT_METHODS, by_sign]
        }
        Type::Float(_) => vec![ARITHMETIC, ARITHMETIC, FLOATS, FLOATS],
        Type::Bool => vec![COMPARISONS, COMPARISONS, LOGIC, PREDICATES],
        Type::Char => vec![CHARS],
        Type::Unit => vec![UNITS],
        Type::Option(value) if value.is_int() => vec![OPTIONS, CHECKED],
        Type::Option(_) => vec![OPTIONS, OPTIONS],
        Type::Array(..) => vec![ARRAYS],
        Type::Ordering => vec![ORDERINGS, ORDERINGS],
        Type::Mixed => vec![OVERLOADED, OVERLOADED],
        _ => Vec::new(),
    };
    if ty.is_int() && typing == Typing::Hinted {
        tables.push(HINTED_INTS);
    }
    tables.extend([ANY, ITERATING]);
    tables
}

/// These read and write the place `@`.
pub fn overwriting(ty: &Type) -> Table {
    if ty.is_int() { OVERWRITING_INTS } else { OVERWRITING }
}

/// What follows the place.
pub fn assignments(ty: &Type) -> Table {
    match ty {
        Type::Int(_) => INT_ASSIGNMENTS,
        Type::Float(_) => &["= `~T`", "+= `~T`", "-= `~T`", "*= `~T`", "/= `~T`", "%= `~T`"],
        Type::Bool => &["= `T`", "&= `T`", "|= `T`", "^= `T`"],
        Type::Mixed => &["= `T`", "+= `T`", "+= `T`"],
        _ => &["= `~T`"],
    }
}

/// A reference to a T, what it allows, and whether it is to a slice of them.
pub const REFERENCES: &[(&str, Access, bool)] = &[
    ("&`&T`", Access::Read, false),
    ("&&`&T`", Access::Read, false),
    ("`static T`", Access::Read, false),
    ("if `bool` { `static T` } else { &`&T` }", Access::Read, false),
    ("`static T#`", Access::Read, true),
    ("&mut `mut T`", Access::Write, false),
    ("if `bool` { &`&T` } else { &`&T` }", Access::Read, false),
    ("if `bool` { &mut `mut T` } else { &mut `mut T` }", Access::Write, false),
    ("&`[T]`", Access::Read, true),
    ("&mut `mut [T]`", Access::Write, true),
    ("if `bool` { &`[T]` } else { &`[T]` }", Access::Read, true),
];

const ANY: Table = &[
    "pick(`bool`, `T`, `~T`)",
    "exchange(&mut `mut T`, `~T`)",
    "core::mem::replace(&mut `mut T`, `~T`)",
    "exchange(either(`bool`, &mut `mut T`, &mut `mut T`), `~T`)",
    "(*larger(&`&T`, &`&T`))",
    "(*`static T`)",
    "(*larger(`static T`, &`&T`))",
    "(*pick(`bool`, `static T`, `static T`))",
    "`static T#`[`below 3`]",
    "twice(`T`, `|T| T`)",
    "apply(`A`, `|A| T`)",
    "last_of(`T#`)",
    "`held T`.clone()",
    "`T*A`.0",
    "`held T#`[`below 3`]",
    "`T?`.unwrap_or(`~T`)",
    "`T?`.unwrap_or_else(`|| T`)",
    "`A?`.map_or(`T`, `|A| T`)",
    "`T?`.or(`T?`).unwrap()",
    "`T?`.or(`T?`).expect(\"neither\")",
    "({ let seed = `T`; doubled::<`:T`>(`|T| T`)(seed) })",
    "choose!(`bool`, `T`, `T`)",
    "discarding!(`A`, `T`)",
    "widened(`T?`.ok_or(`u8`)).unwrap_or_else(`|u32| T`)",
    "`T#`.map(Reverse)[`below 3`].0",
];

const ITERATING: Table = &[
    "`iterator A`.fold(`T`, `|T, A| T`)",
    "`iterator T`.last().unwrap_or(`~T`)",
    "`iterator T`.nth(`below 3`).unwrap_or(`~T`)",
    "final_item(`iterator T`, `~T`)",
    "`iterator A`.try_fold(`T`, `|T, A| T?`).unwrap_or(`~T`)",
    "`sized A`.rfold(`T`, `|T, A| T`)",
];

const ARITHMETIC: Table = &[
    "(`T` + `~T`)",
    "(`~T` + `T`)",
    "(`T` - `~T`)",
    "(`T` * `~T`)",
    "(`~T` * `T`)",
    "(`T` / `~T`)",
    "(`T` % `~T`)",
    "(&`&T` + `T`)",
    "(`T` * &`&T`)",
    "(`T` * `T` + `T`)",
    "(`N` as `:T`)",
    "(`N` as `:I` as `:F` as `:T`)",
    "product_plus(`T`, `~T`, `~T`)",
    "accumulate(&mut `mut T`, `~T`)",
    "`iterator T`.sum::<`:T`>()",
    "`iterator T`.product::<`:T`>()",
    "`T`.add(`T`)",
    "`T`.mul(&`T`)",
    "`:T`::sub(`T`, `T`)",
];

const INT_OPERATORS: Table = &[
    "(`T` & `~T`)",
    "(`~T` | `T`)",
    "(`T` ^ `~T`)",
    "(`T` ^ `T` & `T` | `T`)",
    "(!`T`)",
    "(`T` / (`T` | 1))",
    "(`T` % (`T` | 1))",
    "(`T` % 11 * (`T` % 11))",
    "((`T` >> 1) + (`T` >> 1))",
    "((`T` | 64) - (`T` & 63))",
    "(`T` << (`I` & 7))",
    "(`T` >> (`I` & 7))",
    "(`T` << `I`)",
    "(`T` >> `I`)",
    "(`T` >> (`:T`::BITS - 1))",
    "(`T` << (`u32` % `:T`::BITS))",
    "step(&mut `mut T`)",
    "`T`.bitxor(`T`).not()",
    "(Wrapping(`T`) * Wrapping(`T`) - Wrapping(`T`)).0",
];

const HINTED_INTS: Table =
    &["(1 << (`I` & 7))", "(`~T` & `~T`)", "(`~T` + `~T`)", "(!`~T`)", "(100 >> 2 | 1)"];

const INT_CASTS: Table = &[
    "(`K` as `:T`)",
    "(`K` as `:I` as `:T`)",
    "(`I` as `:J` as `:T`)",
    "(`F` as `:T`)",
    "(`Level` as `:T`)",
    "(`Ordering` as `:T`)",
    "`:T`::from(`L`)",
    "`:T`::from(`bool`)",
    "`bool`.weight::<`:T`>(`~T`)",
    "(quiet(`F`).to_bits() as `:T`)",
    "(`I`.count_ones() as `:T`)",
    "(`I`.leading_zeros() as `:T`)",
    "(`I`.trailing_zeros() as `:T`)",
    "(`I`.abs_diff(`~I`) as `:T`)",
    "(`[A]`.len() as `:T`)",
    "(`iterator A`.count() as `:T`)",
    "(`iterator A`.position(`|A| bool`).unwrap_or(9) as `:T`)",
    "(`char`.to_digit(16).unwrap_or(99) as `:T`)",
    "(TABLE[`below 4`] as `:T`)",
];

const INT_METHODS: Table = &[
    "`T`.wrapping_add(`~T`)",
    "`T`.wrapping_sub(`~T`)",
    "`T`.wrapping_mul(`~T`)",
    "`:T`::wrapping_mul(`~T`, `~T`)",
    "`T`.wrapping_div(`T` | 1)",
    "`T`.wrapping_neg()",
    "`T`.wrapping_shl(`~u32`)",
    "`T`.wrapping_shr(`~u32`)",
    "`T`.wrapping_pow(`u32` % 70)",
    "`T`.saturating_add(`~T`)",
    "`T`.saturating_sub(`~T`)",
    "`T`.saturating_mul(`~T`)",
    "`T`.overflowing_mul(`~T`).0",
    "`T`.div_euclid(`~T`)",
    "`T`.rem_euclid(`T` | 1)",
    "`T`.pow(`u32` % 3)",
    "`T`.rotate_left(`~u32`)",
    "`T`.rotate_right(`~u32`)",
    "`T`.swap_bytes()",
    "`T`.reverse_bits()",
    "`T`.midpoint(`~T`)",
    "`T`.min(`~T`)",
    "`T`.max(`~T`)",
    "`T`.clamp(`T` & 3, `T` & 63 | 3)",
    "core::cmp::max(`T`, `~T`)",
    "core::mem::take(&mut `mut T`)",
    "`:T`::from_be_bytes(`T`.to_le_bytes())",
    "`T?`.unwrap_or_default()",
    "`iterator T`.max().unwrap_or(`~T`)",
    "`iterator T`.min().unwrap_or(`~T`)",
];

const SIGNED: Table = &[
    "(-`T`)",
    "(-(`T` >> 1))",
    "`T`.abs()",
    "`T`.wrapping_abs()",
    "`T`.saturating_neg()",
    "`T`.signum()",
    "`U`.cast_signed()",
    "`T`.saturating_add_unsigned(`~U`)",
];

const UNSIGNED: Table = &[
    "`S`.unsigned_abs()",
    "`T`.div_ceil(`T` | 1)",
    "`T`.isqrt()",
    "(`T` >> 1).next_power_of_two()",
    "`T`.wrapping_add_signed(`~S`)",
    "`T`.saturating_add_signed(`~S`)",
    "`S`.abs_diff(`~S`)",
];

const FLOATS: Table = &[
    "(-`T`)",
    "(`F` as `:T`)",
    "(`I` as `:T`)",
    "`:T`::from(`i16`)",
    "`T`.abs()",
    "`T`.sqrt()",
    "`T`.floor()",
    "`T`.ceil()",
    "`T`.round()",
    "`T`.round_ties_even()",
    "`T`.trunc()",
    "`T`.fract()",
    "`T`.signum()",
    "`T`.recip()",
    "`T`.mul_add(`~T`, `~T`)",
    "`T`.copysign(quiet(`T`))",
    "`T`.rem_euclid(`~T`)",
    "`T`.clamp(-1.5, 200.0)",
    "(`T`.min(`~T`) + 0.0)",
    "(`T`.max(`~T`) + 0.0)",
    "quiet(`:T`::from_bits(`u64` as _))",
];

const COMPARISONS: Table = &[
    "(`K` < `~K`)",
    "(`~K` <= `K`)",
    "(`K` > `~K`)",
    "(`K` >= `K`)",
    "(`K` == `~K`)",
    "(`~K` != `K`)",
    "(`I` & 1 == 0)",
    "(&`&K` < &`&K`)",
    "(`held A` == `A`)",
    "(`held A` != `A`)",
    "(`held A` < `A`)",
    "(`held A` >= `A`)",
];

const LOGIC: Table = &[
    "(`bool` && `bool`)",
    "(`bool` || `bool`)",
    "(`bool` || `bool` && `bool`)",
    "(`bool` & `bool`)",
    "(`bool` | `bool`)",
    "(`bool` ^ `bool`)",
    "(!`bool`)",
];

const PREDICATES: Table = &[
    "matches!(`I`, 0 | 2..=5)",
    "matches!(`I?`, Some(n) if n > 2)",
    "`F`.is_nan()",
    "`F`.is_finite()",
    "quiet(`F`).is_sign_negative()",
    "`char`.is_ascii_alphanumeric()",
    "`I`.overflowing_add(`~I`).1",
    "`held A?`.is_some()",
    "`A?`.is_some_and(`|A| bool`)",
    "`Ordering`.is_le()",
    "`[A]`.is_empty()",
    "`[K]`.contains(&`K`)",
    "(`[K]`[..] == `[K]`[..])",
    "(`I`..`I`).contains(&`I`)",
    "`iterator A`.any(`|A| bool`)",
    "`iterator A`.all(`|A| bool`)",
    "`iterator A`.is_sorted()",
];

const CHARS: Table = &[
    "(`u8` as char)",
    "char::from(`u8`)",
    "char::from_u32(`~u32`).unwrap_or(`T`)",
    "`held T`.to_ascii_uppercase()",
    "`T`.max(`T`)",
];

const UNITS: Table = &[
    "(*&mut `mut I` = 5)",
    "(*&mut `mut I` ^= 3)",
    "(if `bool` {\n*&mut `mut bool` ^= true\n})",
    "core::mem::swap(&mut `mut A`, &mut `mut A`)",
];

const OPTIONS: Table = &[
    "`bool`.then_some(`E`)",
    "`bool`.then(`|| E`)",
    "`A?`.map(`|A| E`)",
    "`A?`.and_then(`|A| T`)",
    "`T`.filter(`|&E| bool`)",
    "`T`.or(`~T`)",
    "`T`.xor(`~T`)",
    "`mut T`.take()",
    "`mut T`.replace(`~E`)",
    "`[E]`.get(`below 4`).copied()",
    "`[E]`.last().copied()",
    "`iterator E`.next()",
    "`iterator E`.find(`|&E| bool`)",
    "`iterator E`.reduce(`|E, E| E`)",
    "`sized E`.next_back()",
    "`iterator E`.peekable().next_if(`|&E| bool`)",
    "`sized E`.nth_back(`below 3`)",
    "apply(`E`, Some)",
];

const CHECKED: Table = &[
    "`E`.checked_add(`~E`)",
    "`E`.checked_sub(`~E`)",
    "`E`.checked_mul(`~E`)",
    "`E`.checked_div(`~E`)",
    "`E`.checked_rem(`~E`)",
    "`E`.checked_neg()",
    "`E`.checked_shl(`~u32`)",
    "`E`.checked_pow(`u32` % 9)",
];

const ARRAYS: Table = &["pick(`bool`, `T`, `~T`)", "`T`.map(`|E| E`)"];

const ORDERINGS: Table = &[
    "`held I`.cmp(&`I`)",
    "`held A`.partial_cmp(&`A`).unwrap_or(`T`)",
    "quiet(`F`).total_cmp(&quiet(`F`))",
    "`T`.reverse()",
    "`T`.then(`T`)",
    "`T`.then_with(`|| T`)",
];

const OVERLOADED: Table = &[
    "(`T` + `T`)",
    "(`T` * `~u8`)",
    "(-`T`)",
    "Mixed::default()",
    "`mut T`.grow(`~i64`)",
    "`iterator T`.sum::<Mixed>()",
    "`T`.add(`T`)",
];

/// Their literals are `i32` or `f64` because nothing says otherwise.
pub const DEFAULTED: Table = &[
    "(1 << (`I` & 31))",
    "(-7 >> (`I` & 3))",
    "(2147483647 - 9 / 2)",
    "(0.1 + 0.2)",
    "(16777217.0 * 3.0)",
];

const OVERWRITING: Table = &[
    "pick(`bool`, @, {\n@ = `~T`;\n`T`\n})",
    "[@, {\n@ = `~T`;\n@\n}, @][`below 3`]",
    "(@, {\n@ = `~T`;\n}).0",
    "({\n@ = `~T`;\n@\n})",
];

const OVERWRITING_INTS: Table = &[
    "(@ ^ {\n@ = `~T`;\n@\n})",
    "(({\n@ ^= `~T`;\n`T`\n}) ^ @)",
    "(@ ^ step(&mut @))",
    "(step(&mut @) ^ @ >> 1)",
    "(@ as `:I` as `:T` ^ step(&mut @))",
    "@.wrapping_sub(step(&mut @))",
    "@.wrapping_sub({\n@ = `~T`;\n`T`\n})",
    "[@, step(&mut @), @][`below 3`]",
    "({\n@ ^= step(&mut @);\n@\n})",
    "({\n@ = step(&mut @) >> 1;\n@\n})",
];

const INT_ASSIGNMENTS: Table = &[
    "= `~T`",
    "= `T`",
    "+= `~T`",
    "+= `T` & 3",
    "-= `~T`",
    "*= `~T`",
    "/= `T` | 1",
    "%= `~T`",
    "&= `~T`",
    "|= `~T`",
    "^= `~T`",
    "^= &{ `T` }",
    "<<= `I` & 7",
    ">>= `I` & 7",
    "<<= `I`",
    ">>= `I`",
];

pub const STATEMENTS: Table = &[
    "core::mem::swap(&mut `mut T`, &mut `mut T`);",
    "*either(`bool`, &mut `mut I`, &mut `mut I`) ^= 5;",
    "`mut [T]`.reverse();",
    "`mut [T]`.fill(`~T`);",
    "`mut [T]`.swap(`below 2`, `below 2`);",
    "`mut [T]`[..1].copy_from_slice(&`[T]`[..1]);",
    "`iterator T`.for_each(|value| _ = value);",
    "_ = `T`;",
    "`T`;",
    "assert!(`bool` || `bool` || `bool`, \"{} and {:?}\", `held I`, `K`);",
    "assert_ne!(`held I`, `I`);",
    "debug_assert!(`bool` || `bool`, \"only in debug\");",
];

pub const RANGES: Table = &[
    "(`T` % 3..`T` % 7)",
    "(`T` % 3..=`T` % 7)",
    "(0..`T` & 3)",
    "(`:T`::MAX - (`T` & 3)..=`:T`::MAX)",
    "(`:T`::MIN..`:T`::MIN + (`T` & 3))",
];

pub const RANGE_ITERATORS: Table = &[
    "`range T`",
    "`range T`.rev()",
    "`range T`.step_by(`below 3` + 1)",
    "`range T`.rev().step_by(2)",
];

pub const SOURCES: Table = &["`[T]`.iter().copied()", "`[T]`.iter().cloned()", "`T#`.into_iter()"];

pub const SIZED_ADAPTORS: Table = &[
    "`[T]`.iter().copied()",
    "`sized T`.rev()",
    "`sized T`.skip(`below 3`)",
    "`sized T`.take(`below 4`)",
    "`sized T`.step_by(`below 3` + 1)",
    "`sized A`.map(`|A| T`)",
    "`[A]`.iter().map(`|&A| T`)",
    "`sized A`.enumerate().map(`|usize*A| T`)",
    "`sized A`.zip(`sized B`).map(`|A*B| T`)",
    "`[T]`.chunks_exact(`below 2` + 1).map(|chunk| chunk[chunk.len() - 1])",
    "`[T]`.windows(2).map(|window| window[1])",
    "Cursor::over(`T#`)",
    "backwards(`sized T`)",
    "by_index(&`[T]`[..])",
    "core::iter::once(`T`)",
    "`T?`.into_iter()",
    "`sized T`.fuse()",
    "`sized T`.peekable()",
    "`sized T`.inspect(|_| ())",
    "core::iter::zip(`sized A`, `B#`).map(`|A*B| T`)",
];

pub const ADAPTORS: Table = &[
    "`iterator A`.map(`|A| T`)",
    "`iterator T`.filter(`|&T| bool`)",
    "`sized T`.filter(`|&T| bool`).rev()",
    "`iterator A`.filter_map(`|A| T?`)",
    "`iterator T`.take_while(`|&T| bool`)",
    "`iterator T`.skip_while(`|&T| bool`)",
    "`iterator T`.skip(`below 3`)",
    "`iterator T`.take(`below 4`)",
    "`iterator T`.chain(`iterator T`)",
    "`iterator A`.zip(`iterator B`).map(`|A*B| T`)",
    "`iterator A`.enumerate().map(`|usize*A| T`)",
    "`iterator A`.flat_map(`|A| T#`)",
    "`iterator A`.map(`|A| T?`).flatten()",
    "`sized A`.flat_map(`|A| T#`).rev()",
    "`iterator T`.flat_map(|item| copies(item, 2))",
    "`iterator A`.map_while(`|A| T?`)",
    "running(`iterator A`, `T`, `|T, A| T`)",
    "peeked(`iterator T`)",
    "core::iter::successors(`T?`, `|&T| T?`).take(`below 4`)",
    "core::iter::from_fn(`|| T?`).take(`below 4`)",
    "core::iter::repeat(`T`).take(`below 4`)",
    "`T#`.into_iter().cycle().skip(`below 4`).take(4)",
];
