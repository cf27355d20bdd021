;; Sets PYTHONHASHSEED=0, so that a set of strings has the same order in every build of the image.
;; componentize-py passes on no environment, but it starts each shared library before Python.
(module
  (@dylink.0 (mem-info (memory 32 0)) (needed "libc.so"))
  (import "env" "memory" (memory 0))
  (import "env" "__memory_base" (global $name i32))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (data (global.get $name) "PYTHONHASHSEED\00" "0\00")
  (func (export "_initialize")
    (drop
      (call $setenv
        (global.get $name)
        (i32.add (global.get $name) (i32.const 15))
        (i32.const 1)))))
