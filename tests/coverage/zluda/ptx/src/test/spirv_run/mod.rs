// Laid out as ZLUDA's list is, to test the sweep. The third expects the wrong number.
test_ptx!(halve, [f32::from_bits(0x40400000)], [1.5f32]);
test_ptx!(
    halve,
    [std::f32::consts::PI, f32::NAN], // The second is not read.
    [0x3fc9_0fdbu32]
);
test_ptx!(halve, [-8f32], [4f32]);
// test_ptx!(absent, [1u64], [1u64]);
test_ptx!(only_compiled);
