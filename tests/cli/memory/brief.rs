//! `brief`: what a session starts with.

use super::recall::memory;
use crate::sandbox::Sandbox;

#[test]
fn one_long_fact_crowds_out_neither_the_others_nor_the_daily_note() {
    let long = memory(
        "mem_a",
        "canonical",
        "",
        &"Wedge the clay well. ".repeat(150),
    );
    let short = memory("mem_b", "canonical", "", "The kiln stands outside.");
    let daftari =
        "---\nprovenance: direct\nupdated_by: agent:a\nstatus: canonical\n---\nClay costs 5.\n";
    let sandbox = Sandbox::initialised(&[
        ("MEMORY.md", "# Memory\n\n- 2026-03-02: Glaze was ordered\n"),
        ("01_Daily/2026-11-30.md", "- Swept the floor\n"),
        ("Agent/Memory/mem_a.md", &long),
        ("Agent/Memory/mem_b.md", &short),
        ("shop/clay.md", daftari),
    ]);
    let printed = sandbox.run(&["brief", "--budget", "300"]).stdout;
    for part in [
        "1 entry and 3 memories",
        "Wedge",
        "outside",
        "costs 5",
        "Swept",
    ] {
        assert!(printed.contains(part), "{part}: {printed}");
    }
    assert!(printed.len() <= 300 * 4, "{printed}");
    let tight = sandbox.run(&["brief", "--budget", "10", "--json"]).data();
    assert_eq!(
        (&tight["truncated"], &tight["omitted"]),
        (&true.into(), &4.into())
    );
}
