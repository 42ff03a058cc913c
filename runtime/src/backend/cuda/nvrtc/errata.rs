//! What NVIDIA's assembler is known to get wrong.

use std::collections::HashSet;
use std::ffi::c_int;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

use super::library::Library;

/// Counts the changes to what is corrected here, which the cache must not outlive.
pub const REVISION: u32 = 2;

/// The last release that is known to multiply rightly, in NVRTC and in the driver.
pub const LAST_TRUSTED: (c_int, c_int) = (13, 3);

/// The releases that are known not to.
pub const FAULTY: [(c_int, c_int); 2] = [(13, 4), (13, 5)];

/// Whether it takes the product of two odd numbers to be even, as 13.4 and 13.5 do from `-O1` on.
pub fn multiplies_wrongly(library: &Library) -> bool {
    let code = |result: &str| {
        let source = format!(
            r#"extern "C" __global__ void k(unsigned* x) {{
                 unsigned low;
                 asm("{{ .reg .b32 a, b; or.b32 a, %1, 1; or.b32 b, %2, 1; mul.lo.s32 a, a, b; and.b32 %0, a, 1; }}"
                     : "=r"(low) : "r"(x[0]), "r"(x[1]));
                 x[0] = {result};
               }}"#
        );
        let (_, [cubin, ..]) = library.run(&source, &["--gpu-architecture=sm_90"]);
        let cubin = ElfFile64::<LittleEndian>::parse(&*cubin).ok()?;
        Some(cubin.section_by_name(".text.k")?.data().ok()?.to_vec())
    };
    let probe = || code("low").is_some_and(|low| Some(low) == code("0"));
    library.version > LAST_TRUSTED && *library.multiplies_wrongly.get_or_init(probe)
}

/// The same PTX with some 16-bit minima and maxima in 32 bits, or `None` if it has no such.
///
/// From sm_90 on, ptxas merges one with a comparison of its result, and may take the wrong operand for that:
/// `x.max(1) == 1` is then false for 0.
pub fn widen_compared_extrema(ptx: &str) -> Option<String> {
    // Few kernels need parsing.
    if !["min.s16", "min.u16", "max.s16", "max.u16"].iter().any(|name| ptx.contains(name)) {
        return None;
    }
    let compared: HashSet<&str> = (ptx.lines().filter_map(instruction))
        .filter(|(name, _)| name.starts_with("setp.") && name.ends_with("16"))
        .flat_map(|(_, operands)| operands)
        .collect();
    let widened = |line: &str| {
        let (name, operands) = instruction(line)?;
        let (op @ ("min" | "max"), sign @ ("s" | "u")) =
            name.strip_suffix("16")?.split_once('.')?
        else {
            return None;
        };
        let [out, a, b] = operands[..] else { return None };
        let (narrow, wide) = (format!("{sign}16"), format!("{sign}32"));
        // Longer than any operand, so that they hide none of a `ptx!`'s own registers.
        let [x, y] = ['x', 'y']
            .map(|last| format!("{}{last}", "w".repeat(out.len().max(a.len()).max(b.len()))));
        compared.contains(out).then(|| {
            format!(
                "{{ .reg .b32 {x}, {y}; cvt.{wide}.{narrow} {x}, {a}; cvt.{wide}.{narrow} {y}, {b}; \
                 {op}.{wide} {x}, {x}, {y}; cvt.u16.u32 {out}, {x}; }}"
            )
        })
    };
    ptx.lines().any(|line| widened(line).is_some()).then(|| {
        Vec::from_iter(ptx.lines().map(|line| widened(line).unwrap_or(line.into()))).join("\n")
    })
}

/// CUDA C that compiles to this PTX, between two empty kernels. NVRTC takes no PTX but that inside a function, and
/// the driver's assembler may be one that [`multiplies_wrongly`].
pub fn as_source(ptx: &str) -> String {
    let body = ptx.split_once("\n.address_size 64\n").map_or(ptx, |(_, body)| body);
    let escaped = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let text = String::from_iter(body.trim_end_matches('\0').bytes().map(escaped));
    format!(
        r#"extern "C" __global__ void ws_before() {{ asm volatile("ret; }}\n{text}\n.entry ws_after() {{"); }}"#
    )
}

/// Its name and operands, if the line is an instruction.
fn instruction(line: &str) -> Option<(&str, Vec<&str>)> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    Some((name, operands.split(',').map(str::trim).collect()))
}

#[cfg(test)]
mod tests {
    use super::widen_compared_extrema;

    #[test]
    fn only_a_compared_result_is_widened() {
        let (max, min) = ("\tmax.u16 \t%rs1, %rs2, 1;\n", "\tmin.s16 \t%rs3, %rs2, -5;\n");
        let compare = |register: &str| format!("\tsetp.eq.s16 \t%p1, {register}, 1;\n\0");
        assert_eq!(widen_compared_extrema(&[max, min, &compare("%rs2")].concat()), None);
        let wide = "{ .reg .b32 wwwwx, wwwwy; cvt.s32.s16 wwwwx, %rs2; cvt.s32.s16 wwwwy, -5; \
                    min.s32 wwwwx, wwwwx, wwwwy; cvt.u16.u32 %rs3, wwwwx; }\n";
        assert_eq!(
            widen_compared_extrema(&[max, min, &compare("%rs3")].concat()),
            Some([max, wide, &compare("%rs3")].concat())
        );
    }
}
