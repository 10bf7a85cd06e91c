;; Hashes a page of the interpreter's memory about as fast as memory can be read, which JavaScript cannot.
;; Each step is xxHash64's round. It can be undone, so pages that differ in one word never collide, and zeros give zero.
(module
  (import "heap" "memory" (memory 0))

  (func (export "hashPage") (param $page i32) (result i64)
    (local $at i32) (local $a i64) (local $b i64) (local $c i64) (local $d i64)
    (local $p i64) (local $q i64)
    (local.set $p (i64.const 0x9e3779b185ebca87))
    (local.set $q (i64.const 0xc2b2ae3d27d4eb4f))
    (local.set $at (i32.shl (local.get $page) (i32.const 10)))
    ;; Four lanes keep the multiplier busy. The round is written out, since not every engine inlines calls.
    (loop $next
      (local.set $a (i64.mul (local.get $p) (i64.rotl
        (i64.add (local.get $a) (i64.mul (local.get $q) (i64.load offset=0 (local.get $at)))) (i64.const 31))))
      (local.set $b (i64.mul (local.get $p) (i64.rotl
        (i64.add (local.get $b) (i64.mul (local.get $q) (i64.load offset=8 (local.get $at)))) (i64.const 31))))
      (local.set $c (i64.mul (local.get $p) (i64.rotl
        (i64.add (local.get $c) (i64.mul (local.get $q) (i64.load offset=16 (local.get $at)))) (i64.const 31))))
      (local.set $d (i64.mul (local.get $p) (i64.rotl
        (i64.add (local.get $d) (i64.mul (local.get $q) (i64.load offset=24 (local.get $at)))) (i64.const 31))))
      (br_if $next (i32.and (local.tee $at (i32.add (local.get $at) (i32.const 32))) (i32.const 1023))))
    (call $round (call $round (call $round (local.get $a) (local.get $b)) (local.get $c)) (local.get $d)))

  (func $round (param $lane i64) (param $word i64) (result i64)
    (i64.mul (i64.const 0x9e3779b185ebca87) (i64.rotl
      (i64.add (local.get $lane) (i64.mul (i64.const 0xc2b2ae3d27d4eb4f) (local.get $word))) (i64.const 31)))))
