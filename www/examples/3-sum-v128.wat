;; sum: four lanes a step, with v128
;; Can you beat the built-in simd? It keeps four vectors of totals.
;; $count is a multiple of 16, so there is no tail.
(func (param $data i32) (param $count i32) (result i32)
  (local $totals v128)
  (loop $next
    (local.set $totals (i32x4.add (local.get $totals) (v128.load (local.get $data))))
    (local.set $data (i32.add (local.get $data) (i32.const 16)))
    (local.set $count (i32.sub (local.get $count) (i32.const 4)))
    (br_if $next (local.get $count)))
  ;; Only now do the lanes meet.
  (i32.add
    (i32.add (i32x4.extract_lane 0 (local.get $totals)) (i32x4.extract_lane 1 (local.get $totals)))
    (i32.add (i32x4.extract_lane 2 (local.get $totals)) (i32x4.extract_lane 3 (local.get $totals)))))
