;; The module around a bare function: the C interface, with one experiment of one case.
;; Words in capitals are filled in. The function has index 0.

(memory (export "memory") 1 MAX_PAGES)
(data (i32.const 32) DESCRIPTION)

;; Addresses. The state is in memory, which instances of a module may share.
(global $lanebench:count i32 (i32.const 8))
(global $lanebench:input i32 (i32.const 12))
(global $lanebench:output i32 (i32.const 16))

(func $lanebench:bytes (result i32)
  (i32.shl (i32.load (global.get $lanebench:count)) (i32.const 2)))

(func $lanebench:output_line (result i32)
  (i32.add (i32.and (i32.add (call $lanebench:bytes) (i32.const 4159)) (i32.const -4096)) (i32.const 67584)))

(func $lanebench:span (param $start i32) (param $length i32) (result i32)
  (i32.store (i32.const 0) (local.get $start))
  (i32.store (i32.const 4) (local.get $length))
  (i32.const 0))

(func (export "lanebench_version") (result i32) (i32.const VERSION))

(func (export "lanebench_describe") (result i32)
  (call $lanebench:span (i32.const 32) (i32.const DESCRIBED_BYTES)))

(func (export "lanebench_prepare") (param i32) (param $count i32) (param i32) (result i32)
  (local $state i32) (local $at i32) (local $pages i32)
  (i32.store (global.get $lanebench:count) (local.get $count))
  (i32.store (global.get $lanebench:input) (i32.const 65536))
  (i32.store (global.get $lanebench:output) (call $lanebench:output_line))
  (local.set $pages
    (i32.sub
      (i32.add (i32.shr_u (i32.add (i32.load (global.get $lanebench:output)) (call $lanebench:bytes)) (i32.const 16)) (i32.const 2))
      (memory.size)))
  (if (i32.gt_s (local.get $pages) (i32.const 0))
    (then (if (i32.lt_s (memory.grow (local.get $pages)) (i32.const 0)) (then (return (i32.const 0))))))
  (local.set $state (i32.const 42))
  (loop $stream
    (local.set $state (i32.xor (local.get $state) (i32.shl (local.get $state) (i32.const 13))))
    (local.set $state (i32.xor (local.get $state) (i32.shr_u (local.get $state) (i32.const 17))))
    (local.set $state (i32.xor (local.get $state) (i32.shl (local.get $state) (i32.const 5))))
    (i32.store offset=65536 (local.get $at) (local.get $state))
    (br_if $stream (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (call $lanebench:bytes))))
  (i32.const 1))

(func (export "lanebench_release"))

(func (export "lanebench_set_offsets") (param $input i32) (param $output i32)
  (local.set $input (i32.add (i32.const 65536) (i32.and (local.get $input) (i32.const 60))))
  (memory.copy (local.get $input) (i32.load (global.get $lanebench:input)) (call $lanebench:bytes))
  (i32.store (global.get $lanebench:input) (local.get $input))
  (i32.store (global.get $lanebench:output) (i32.add (call $lanebench:output_line) (i32.and (local.get $output) (i32.const 60)))))

(func (export "lanebench_reset") RESET)

(func (export "lanebench_run") (param $routine i32) (param $calls i32)
  (if (i32.and (i32.eqz (local.get $routine)) (i32.ne (local.get $calls) (i32.const 0)))
    (then
      (loop $repeat
        CALL
        (br_if $repeat (local.tee $calls (i32.sub (local.get $calls) (i32.const 1))))))))

(func (export "lanebench_input") (result i32)
  (call $lanebench:span (i32.load (global.get $lanebench:input)) (call $lanebench:bytes)))

(func (export "lanebench_output") (result i32)
  (call $lanebench:span (i32.load (global.get $lanebench:output)) OUTPUT_BYTES))
