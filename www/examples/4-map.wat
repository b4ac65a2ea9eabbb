;; map: subtract 1 in place
;; Make it a vector loop, with v128.load, i32x4.sub and v128.store.
;; $count is a multiple of 16.
(func (param $data i32) (param $count i32)
  (loop $next
    (i32.store (local.get $data) (i32.sub (i32.load (local.get $data)) (i32.const 1)))
    (local.set $data (i32.add (local.get $data) (i32.const 4)))
    (local.set $count (i32.sub (local.get $count) (i32.const 1)))
    (br_if $next (local.get $count))))
