! An inner procedure that is passed on needs a trampoline.
program nested
  use ieee_arithmetic
  implicit none
  integer :: offset
  real, volatile :: one = 1.0, three = 3.0, up, down
  call outer(40)
  call ieee_set_rounding_mode(ieee_up)
  up = one / three
  call ieee_set_rounding_mode(ieee_down)
  down = one / three
  print '(I0, 1X, L1)', offset, up > down
contains
  subroutine outer(base)
    integer, value :: base
    interface
      subroutine host(base, answer)
        integer :: base, answer
      end subroutine
    end interface
    call host(base, offset)
  end subroutine
end program

subroutine host(base, answer)
  integer :: base, answer
  integer, external :: apply
  answer = apply(add)
contains
  integer function add(x)
    integer :: x
    add = x + base
  end function
end subroutine

integer function apply(f)
  integer, external :: f
  apply = f(2)
end function
