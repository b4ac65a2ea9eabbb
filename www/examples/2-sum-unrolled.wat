;; sum: unrolled, with two totals
;; The two adds do not wait for each other. Try four. $count is a multiple of 16.
(func (param $data i32) (param $count i32) (result i32)
  (local $even i32) (local $odd i32)
  (loop $next
    (local.set $even (i32.add (local.get $even) (i32.load (local.get $data))))
    (local.set $odd (i32.add (local.get $odd) (i32.load offset=4 (local.get $data))))
    (local.set $data (i32.add (local.get $data) (i32.const 8)))
    (local.set $count (i32.sub (local.get $count) (i32.const 2)))
    (br_if $next (local.get $count)))
  (i32.add (local.get $even) (local.get $odd)))
