;; leading-zeros-i32: a challenge
;; There is no i32x4.clz, and $count is odd. The lesson on missing instructions has a hint.
(func (param $source i32) (param $destination i32) (param $count i32)
  (loop $next
    (i32.store (local.get $destination) (i32.clz (i32.load (local.get $source))))
    (local.set $source (i32.add (local.get $source) (i32.const 4)))
    (local.set $destination (i32.add (local.get $destination) (i32.const 4)))
    (local.set $count (i32.sub (local.get $count) (i32.const 1)))
    (br_if $next (local.get $count))))
