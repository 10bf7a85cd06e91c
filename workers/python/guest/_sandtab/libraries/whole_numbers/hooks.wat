;; What must ask who is calling at every use of an array, and would double its cost in Python. compiled.py sets it up.
;; Each function here takes the place of one in numpy or CPython, and leaves all but the usual case to Python.
(module
  (import "env" "memory" (memory 0))
  (import "env" "__indirect_function_table" (table 0 funcref))
  (import "env" "__memory_base" (global $base i32))
  (import "env" "Py_DecRef" (func $release (param i32)))
  (import "env" "Py_NewRef" (func $retain (param i32) (result i32)))
  (import "env" "PyCode_GetCode" (func $PyCode_GetCode (param i32) (result i32)))
  (import "env" "PyDict_GetItem" (func $PyDict_GetItem (param i32 i32) (result i32)))
  (import "env" "PyEval_GetFrame" (func $PyEval_GetFrame (result i32)))
  (import "env" "PyFrame_GetBack" (func $PyFrame_GetBack (param i32) (result i32)))
  (import "env" "PyFrame_GetLasti" (func $PyFrame_GetLasti (param i32) (result i32)))
  (import "env" "PyMethod_New" (func $PyMethod_New (param i32 i32) (result i32)))
  (import "env" "PyObject_Call" (func $PyObject_Call (param i32 i32 i32) (result i32)))
  (import "env" "PyObject_CallOneArg" (func $PyObject_CallOneArg (param i32 i32) (result i32)))
  (import "env" "PyUnstable_Code_GetExtra" (func $getExtra (param i32 i32 i32) (result i32)))
  (import "env" "PyUnstable_Code_SetExtra" (func $setExtra (param i32 i32 i32) (result i32)))
  (import "GOT.mem" "_Py_EllipsisObject" (global $Ellipsis (mut i32)))
  (import "GOT.mem" "_Py_NoneStruct" (global $None (mut i32)))
  (import "GOT.mem" "_Py_TrueStruct" (global $True (mut i32)))
  (import "GOT.mem" "PyList_Type" (global $list (mut i32)))
  (import "GOT.mem" "PyLong_Type" (global $int (mut i32)))
  (import "GOT.mem" "PySlice_Type" (global $slice (mut i32)))
  (import "GOT.mem" "PyTuple_Type" (global $tuple (mut i32)))
  (import "GOT.mem" "PyType_Type" (global $type (mut i32)))
  (import "GOT.mem" "PyUnicode_Type" (global $str (mut i32)))

  (type $unary (func (param i32) (result i32)))
  (type $binary (func (param i32 i32) (result i32)))
  (type $ternary (func (param i32 i32 i32) (result i32)))

  ;; The variables, as offsets in this library's part of the heap.
  (global $scratch i32 (i32.const 0))
  (global $extra (export "sandtab_extra") i32 (i32.const 4))
  (global $judge (export "sandtab_judge") i32 (i32.const 8))
  (global $narrow (export "sandtab_narrow") i32 (i32.const 12))
  (global $wide (export "sandtab_wide") i32 (i32.const 16))
  (global $ndarray (export "sandtab_ndarray") i32 (i32.const 20))
  (global $int64 (export "sandtab_int64") i32 (i32.const 24))
  (global $loadAttr (export "sandtab_load_attr") i32 (i32.const 28))
  (global $dtypeName (export "sandtab_dtype_name") i32 (i32.const 32))
  (global $narrowKey (export "sandtab_narrow_key") i32 (i32.const 36))
  (global $retype (export "sandtab_retype") i32 (i32.const 40))
  (global $nextDiscover (export "sandtab_next_discover") i32 (i32.const 44))
  (global $nextDefault (export "sandtab_next_default") i32 (i32.const 48))
  (global $nextNew (export "sandtab_next_new") i32 (i32.const 52))
  (global $nextGetItem (export "sandtab_next_get_item") i32 (i32.const 56))
  (global $nextSetItem (export "sandtab_next_set_item") i32 (i32.const 60))
  (global $nextFetch (export "sandtab_next_fetch") i32 (i32.const 64))
  (global $nextCall (export "sandtab_next_call") i32 (i32.const 68))
  (global $latestCode i32 (i32.const 72))
  (global $latestVerdict i32 (i32.const 76))

  ;; The bits of `Verdict`, in owners.py.
  (global $FETCHES_USERS i32 (i32.const 2))
  (global $FETCHES_ORIGINALS i32 (i32.const 4))
  (global $WIDE i32 (i32.const 8))
  (global $NARROW i32 (i32.const 16))

  (func $get (param $variable i32) (result i32) (i32.load (i32.add (global.get $base) (local.get $variable))))
  (func $set (param $variable i32) (param $value i32)
    (i32.store (i32.add (global.get $base) (local.get $variable)) (local.get $value)))
  ;; The lowest 30 bits of an int that is not negative.
  (func $valueOf (param $int i32) (result i32) (i32.load offset=12 (local.get $int)))
  (func $typeOf (param $object i32) (result i32) (i32.load offset=4 (local.get $object)))
  (func $lengthOf (param $sequence i32) (result i32) (i32.load offset=8 (local.get $sequence)))
  (func $item (param $tuple i32) (param $index i32) (result i32)
    (i32.load offset=16 (i32.add (local.get $tuple) (i32.shl (local.get $index) (i32.const 2)))))
  (func $dtypeOf (param $array i32) (result i32) (i32.load offset=28 (local.get $array)))
  (func $typeNumberOf (param $array i32) (result i32) (i32.load offset=16 (call $dtypeOf (local.get $array))))

  ;; Of a frame object, by way of the interpreter's own frame, whose pointers have flags in their lowest bits.
  (func $codeOf (param $frame i32) (result i32)
    (i32.and (i32.load (i32.load offset=12 (local.get $frame))) (i32.const -4)))

  ;; The latest is remembered, as numpy asks again for every item of a list. Zero means that an exception is set.
  (func $verdict (param $frame i32) (result i32)
    (local $code i32) (local $verdict i32) (local $previous i32)
    (local.set $code (call $codeOf (local.get $frame)))
    (if (i32.eq (local.get $code) (call $get (global.get $latestCode)))
      (then (return (call $get (global.get $latestVerdict)))))
    (if (local.tee $verdict (call $lookUp (local.get $frame) (local.get $code)))
      (then
        (local.set $previous (call $get (global.get $latestCode)))
        (call $set (global.get $latestCode) (call $retain (local.get $code)))
        (call $set (global.get $latestVerdict) (local.get $verdict))
        (call $release (local.get $previous))))
    (local.get $verdict))

  ;; Python is asked once for each code object, which then carries the answer.
  (func $lookUp (param $frame i32) (param $code i32) (result i32)
    (local $verdict i32) (local $answer i32)
    (drop (call $getExtra
      (local.get $code) (call $get (global.get $extra)) (i32.add (global.get $base) (global.get $scratch))))
    (if (local.tee $verdict (call $get (global.get $scratch))) (then (return (local.get $verdict))))
    (local.set $answer (call $PyObject_CallOneArg (call $get (global.get $judge)) (local.get $frame)))
    (if (i32.eqz (local.get $answer)) (then (return (i32.const 0))))
    (local.set $verdict (call $valueOf (local.get $answer)))
    (call $release (local.get $answer))
    (select (i32.const 0) (local.get $verdict)
      (call $setExtra (local.get $code) (call $get (global.get $extra)) (local.get $verdict))))

  ;; Takes the dtype that numpy chose for a Python int, and gives the one that the nearest frame with a say asks for.
  (func $widen (param $dtype i32) (result i32)
    (local $frame i32) (local $verdict i32)
    (if (i32.ne (local.get $dtype) (call $get (global.get $narrow))) (then (return (local.get $dtype))))
    (local.set $frame (call $PyEval_GetFrame))
    (block $wide
      (loop $outward
        (br_if $wide (i32.eqz (local.get $frame)))
        (if (i32.eqz (local.tee $verdict (call $verdict (local.get $frame))))
          (then (call $release (local.get $dtype)) (return (i32.const 0))))
        (br_if $wide (i32.and (local.get $verdict) (global.get $WIDE)))
        (if (i32.and (local.get $verdict) (global.get $NARROW)) (then (return (local.get $dtype))))
        ;; A frame that is running keeps its object alive.
        (call $release (local.tee $frame (call $PyFrame_GetBack (local.get $frame))))
        (br $outward)))
    (call $release (local.get $dtype))
    (call $retain (call $get (global.get $wide))))

  (func (export "sandtab_discover") (param $class i32) (param $number i32) (result i32)
    (call $widen
      (call_indirect (type $binary) (local.get $class) (local.get $number) (call $get (global.get $nextDiscover)))))

  (func (export "sandtab_default") (param $class i32) (result i32)
    (call $widen (call_indirect (type $unary) (local.get $class) (call $get (global.get $nextDefault)))))

  ;; `ndarray.__new__`. For users' code, `retype` gives other arguments and keywords.
  (func (export "sandtab_new") (param $class i32) (param $args i32) (param $keywords i32) (result i32)
    (local $frame i32) (local $verdict i32) (local $pair i32)
    (if (local.tee $frame (call $PyEval_GetFrame))
      (then
        (if (i32.eqz (local.tee $verdict (call $verdict (local.get $frame)))) (then (return (i32.const 0))))
        (if (i32.and (local.get $verdict) (global.get $FETCHES_USERS))
          (then
            (local.set $pair (call $PyObject_Call (call $get (global.get $retype)) (local.get $args) (local.get $keywords)))
            (if (i32.eqz (local.get $pair)) (then (return (i32.const 0))))
            (local.set $args (call $item (local.get $pair) (i32.const 0)))
            (local.set $keywords (call $item (local.get $pair) (i32.const 1)))))))
    (call_indirect (type $ternary)
      (local.get $class) (local.get $args) (local.get $keywords) (call $get (global.get $nextNew)))
    (call $release (local.get $pair)))

  ;; Whether `count` values of int64 all fit in 32 bits.
  (func $allFit (param $at i32) (param $count i32) (result i32)
    (local $end i32) (local $spill i64)
    (local.set $end (i32.add (local.get $at) (i32.shl (local.get $count) (i32.const 3))))
    (block $done
      (loop $next
        (br_if $done (i32.eq (local.get $at) (local.get $end)))
        (local.set $spill (i64.or (local.get $spill) (i64.add (i64.load (local.get $at)) (i64.const 0x80000000))))
        (local.set $at (i32.add (local.get $at) (i32.const 8)))
        (br $next)))
    (i64.eqz (i64.shr_u (local.get $spill) (i64.const 32))))

  (func $arrayFits (param $array i32) (result i32)
    (local $count i32) (local $axis i32)
    ;; The types that can hold more are numbers 6, 8, 9 and 10.
    (if (i32.gt_u (call $typeNumberOf (local.get $array)) (i32.const 10)) (then (return (i32.const 1))))
    (if (i32.eqz (i32.and (i32.shl (i32.const 1) (call $typeNumberOf (local.get $array))) (i32.const 0x740)))
      (then (return (i32.const 1))))
    (if (i32.ne (call $dtypeOf (local.get $array)) (call $get (global.get $wide))) (then (return (i32.const 0))))
    ;; It must be contiguous, in either order.
    (if (i32.eqz (i32.and (i32.load offset=32 (local.get $array)) (i32.const 3))) (then (return (i32.const 0))))
    (local.set $count (i32.const 1))
    (local.set $axis (i32.load offset=12 (local.get $array)))
    (block $done
      (loop $next
        (br_if $done (i32.eqz (local.get $axis)))
        (local.set $axis (i32.sub (local.get $axis) (i32.const 1)))
        (local.set $count (i32.mul (local.get $count)
          (i32.load (i32.add (i32.load offset=16 (local.get $array)) (i32.shl (local.get $axis) (i32.const 2))))))
        (br $next)))
    (call $allFit (i32.load offset=8 (local.get $array)) (local.get $count)))

  ;; Whether a subscript surely holds no index past 32 bits. It looks into lists and tuples `depth` deep.
  (func $fits (param $key i32) (param $depth i32) (result i32)
    (local $kind i32) (local $at i32) (local $end i32)
    (local.set $kind (call $typeOf (local.get $key)))
    ;; An int with one digit has at most 30 bits.
    (if (i32.eq (local.get $kind) (global.get $int))
      (then (return (i32.lt_u (i32.load offset=8 (local.get $key)) (i32.const 16)))))
    (if (i32.eq (local.get $kind) (global.get $slice)) (then (return (i32.const 1))))
    (if (i32.eq (local.get $kind) (call $get (global.get $ndarray))) (then (return (call $arrayFits (local.get $key)))))
    (if (i32.eq (local.get $kind) (call $get (global.get $int64)))
      (then (return (call $allFit (i32.add (local.get $key) (i32.const 8)) (i32.const 1)))))
    (if (i32.eq (local.get $kind) (global.get $tuple)) (then (local.set $at (i32.add (local.get $key) (i32.const 16))))
      (else
        (if (i32.ne (local.get $kind) (global.get $list))
          (then (return (i32.or
            (i32.or (i32.eq (local.get $key) (global.get $None)) (i32.eq (local.get $key) (global.get $Ellipsis)))
            (i32.or
              (i32.or (i32.eq (local.get $kind) (global.get $str)) (i32.eq (local.get $kind) (call $typeOf (global.get $True))))
              ;; A dtype's first field is the type of its scalars.
              (i32.eq (local.get $kind) (i32.load offset=8 (call $get (global.get $narrow)))))))))
        (local.set $at (i32.load offset=12 (local.get $key)))))
    (if (i32.eqz (local.get $depth)) (then (return (i32.const 0))))
    (local.set $end (i32.add (local.get $at) (i32.shl (call $lengthOf (local.get $key)) (i32.const 2))))
    (loop $next
      (if (i32.eq (local.get $at) (local.get $end)) (then (return (i32.const 1))))
      (local.set $at (i32.add (local.get $at) (i32.const 4)))
      (br_if $next
        (call $fits (i32.load (i32.sub (local.get $at) (i32.const 4))) (i32.sub (local.get $depth) (i32.const 1)))))
    (i32.const 0))

  (func (export "sandtab_get_item") (param $array i32) (param $key i32) (result i32)
    (local $narrowed i32)
    (if (i32.eqz (call $fits (local.get $key) (i32.const 3)))
      (then
        (local.set $narrowed (call $PyObject_CallOneArg (call $get (global.get $narrowKey)) (local.get $key)))
        (if (i32.eqz (local.tee $key (local.get $narrowed))) (then (return (i32.const 0))))))
    (call_indirect (type $binary) (local.get $array) (local.get $key) (call $get (global.get $nextGetItem)))
    (if (local.get $narrowed) (then (call $release (local.get $narrowed)))))

  (func (export "sandtab_set_item") (param $array i32) (param $key i32) (param $value i32) (result i32)
    (local $narrowed i32)
    (if (i32.eqz (call $fits (local.get $key) (i32.const 3)))
      (then
        (local.set $narrowed (call $PyObject_CallOneArg (call $get (global.get $narrowKey)) (local.get $key)))
        (if (i32.eqz (local.tee $key (local.get $narrowed))) (then (return (i32.const -1))))))
    (call_indirect (type $ternary)
      (local.get $array) (local.get $key) (local.get $value) (call $get (global.get $nextSetItem)))
    (if (local.get $narrowed) (then (call $release (local.get $narrowed)))))

  (func $isLoadingAttribute (param $frame i32) (result i32)
    (local $bytes i32)
    ;; The code object keeps them, since `judge` has read them.
    (call $release (local.tee $bytes (call $PyCode_GetCode (call $codeOf (local.get $frame)))))
    (i32.eq (call $get (global.get $loadAttr))
      (i32.load8_u offset=16 (i32.add (local.get $bytes) (call $PyFrame_GetLasti (local.get $frame))))))

  ;; `__get__` of a `_Split`, in callers.py. Its route is: the original, the users' value or None, and for a module's
  ;; attribute the module's dictionary and the name.
  (func (export "sandtab_fetch") (param $split i32) (param $instance i32) (param $owner i32) (result i32)
    (local $route i32) (local $frame i32) (local $verdict i32) (local $original i32) (local $value i32) (local $isMethod i32)
    (block $unusual
      (br_if $unusual (i32.eqz (local.get $instance)))
      (br_if $unusual (i32.eqz (local.tee $frame (call $PyEval_GetFrame))))
      (if (i32.eqz (local.tee $verdict (call $verdict (local.get $frame)))) (then (return (i32.const 0))))
      (local.set $route (i32.load offset=8 (local.get $split)))
      (local.set $original (call $item (local.get $route) (i32.const 0)))
      (local.set $isMethod (i32.eq (call $lengthOf (local.get $route)) (i32.const 2)))
      (if (i32.eqz (local.get $isMethod))
        (then (br_if $unusual (i32.ne (local.get $original)
          (call $PyDict_GetItem (call $item (local.get $route) (i32.const 2)) (call $item (local.get $route) (i32.const 3)))))))
      (if (i32.and (local.get $verdict) (global.get $FETCHES_ORIGINALS))
        (then
          (if (i32.eqz (local.get $isMethod)) (then (return (call $retain (local.get $original)))))
          ;; This is the `tp_descr_get` of the original's type.
          (return (call_indirect (type $ternary) (local.get $original) (local.get $instance) (local.get $owner)
            (i32.load offset=136 (call $typeOf (local.get $original)))))))
      (br_if $unusual (i32.eqz (i32.and (local.get $verdict) (global.get $FETCHES_USERS))))
      (br_if $unusual (i32.eq (local.tee $value (call $item (local.get $route) (i32.const 1))) (global.get $None)))
      (br_if $unusual (i32.eqz (call $isLoadingAttribute (local.get $frame))))
      (if (i32.eqz (local.get $isMethod)) (then (return (call $retain (local.get $value)))))
      (return (call $PyMethod_New (local.get $value) (local.get $instance))))
    (call_indirect (type $ternary)
      (local.get $split) (local.get $instance) (local.get $owner) (call $get (global.get $nextFetch))))

  ;; The bit of `First`, in callers.py.
  (func $sortOf (param $value i32) (result i32)
    (if (i32.eq (call $typeOf (local.get $value)) (global.get $int)) (then (return (i32.const 1))))
    ;; Booleans and the integers of up to 32 bits are numbers 0 to 8.
    (if (i32.eq (call $typeOf (local.get $value)) (call $get (global.get $ndarray)))
      (then (if (i32.gt_u (call $typeNumberOf (local.get $value)) (i32.const 8)) (then (return (i32.const 2))))))
    (i32.const 4))

  ;; `__call__` of a `StandIn`, in callers.py. Its route is the original, and then a `Bypass`.
  (func (export "sandtab_call") (param $standIn i32) (param $args i32) (param $keywords i32) (result i32)
    (local $route i32) (local $place i32) (local $dtype i32)
    (local.set $route (i32.load offset=8 (local.get $standIn)))
    (block $ruled
      (br_if $ruled (i32.eqz (call $lengthOf (local.get $args))))
      (br_if $ruled (i32.eqz (i32.and
        (call $sortOf (call $item (local.get $args) (i32.const 0)))
        (call $valueOf (call $item (local.get $route) (i32.const 1))))))
      (local.set $place (call $valueOf (call $item (local.get $route) (i32.const 2))))
      (if (i32.gt_u (call $lengthOf (local.get $args)) (local.get $place))
        (then (local.set $dtype (call $item (local.get $args) (local.get $place))))
        (else (if (local.get $keywords)
          (then (local.set $dtype (call $PyDict_GetItem (local.get $keywords) (call $get (global.get $dtypeName))))))))
      (if (local.get $dtype)
        (then
          (br_if $ruled (i32.ne (call $typeOf (local.get $dtype)) (global.get $type)))
          (br_if $ruled (i32.eq (local.get $dtype) (global.get $int)))))
      (return (call $PyObject_Call (call $item (local.get $route) (i32.const 0)) (local.get $args) (local.get $keywords))))
    (call_indirect (type $ternary)
      (local.get $standIn) (local.get $args) (local.get $keywords) (call $get (global.get $nextCall)))))
