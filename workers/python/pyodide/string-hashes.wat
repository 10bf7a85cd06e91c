;; Takes the place of Python's hash of strings and bytes. string-hashes.ts says why.
(module
  (import "env" "memory" (memory 0))
  (import "env" "original" (func $original (param i32 i32) (result i32)))
  ;; The address of the key, which the filter follows.
  (import "env" "state" (global $state (mut i32)))

  (func (export "hash") (param $data i32) (param $length i32) (result i32)
    (local $hash i32) (local $key i32) (local $place i32) (local $byte i32) (local $bit i32)
    (local.set $hash (call $original (local.get $data) (local.get $length)))
    (local.set $key (i32.load (global.get $state)))

    ;; The hash picks one of the filter's 2 ** 21 bits.
    (local.set $place (i32.shr_u (i32.mul (local.get $hash) (i32.const 0x9e3779b1)) (i32.const 11)))
    (local.set $byte (i32.add (global.get $state) (i32.shr_u (local.get $place) (i32.const 3))))
    (local.set $bit (i32.shl (i32.const 1) (i32.and (local.get $place) (i32.const 7))))

    (if (i32.eqz (local.get $key))
      (then (i32.store8 offset=4 (local.get $byte) (i32.or (i32.load8_u offset=4 (local.get $byte)) (local.get $bit)))))
    (if (i32.and (i32.load8_u offset=4 (local.get $byte)) (local.get $bit))
      (then (return (local.get $hash))))

    (local.set $hash (i32.mul (i32.xor (local.get $hash) (local.get $key)) (i32.const 0x85ebca6b)))
    (local.set $hash (i32.mul (i32.xor (local.get $hash) (i32.shr_u (local.get $hash) (i32.const 15))) (i32.const 0xc2b2ae35)))
    (i32.xor (local.get $hash) (i32.shr_u (local.get $hash) (i32.const 16)))))
