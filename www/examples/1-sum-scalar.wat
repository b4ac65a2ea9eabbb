;; sum: one element a step
;; $data is the address of $count i32 values. Return their sum.
(func (param $data i32) (param $count i32) (result i32)
  (local $total i32)
  (loop $next
    (local.set $total (i32.add (local.get $total) (i32.load (local.get $data))))
    (local.set $data (i32.add (local.get $data) (i32.const 4)))
    (local.set $count (i32.sub (local.get $count) (i32.const 1)))
    (br_if $next (local.get $count)))
  (local.get $total))
