"""The outlines of C, C++, C#, Ruby, PHP and Kotlin, in the notation of `labelled_source.py`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.text import split_lines
from forereview.syntax.outline import parse_source
from tests.hook.syntax.labelled_source import list_line_indexes, list_line_labels, parse_labelled_source

CASES = {
    "a.c": """
          |#include <a.h>
    MAX() |#define MAX(a, b) ((a) > (b) ? (a) : (b))
    point |typedef struct {
    point |  int x;
    point |} point;
          |struct node *head;
          |int declared(void);
   find() |/* Why. */
   find() |static struct node **
   find() |find(int new) {
   find() |}
          |#ifdef X
handler() |void (*handler(int n))(int) { return 0; }
          |#endif
""",
    "a.h": """
      |#ifndef A_H
      |extern "C" {
  f() |static inline int f(void) { return 1; }
      |}
    A |class A {
A.m() |  int m() const { return 1; }
    A |};
      |#endif
""",
    "a.cpp": """
                    a.b |namespace a::b {
                  a.b.V |template <typename T>
                  a.b.V |class V : public W {
                  a.b.V |  void declared();
              a.b.V.V() |  V() : x(1) {}
             a.b.V.~V() |  ~V() {}
     a.b.V.operator[]() |  T& operator[](int i) { return x; }
  a.b.V.operator bool() |  explicit operator bool() const { return true; }
                  a.b.V |};
                    a.b |}
                        |namespace {
               hidden() |auto hidden() -> int { return [] { return 1; }(); }
                        |}
                V.get() |template <typename T>
                V.get() |const T* V<T>::get() const {
                V.get() |}
       A.B.operator==() |bool A::B::operator==(const B& o) { return true; }
       A.operator int() |A::operator int() { return 1; }
                  max() |template <> int max<int>(int a) { return a; }
    TEST(Suite, Adds)() |TEST(Suite, Adds) {
    TEST(Suite, Adds)() |}
""",
    "A.cs": """
                 |namespace N {
               A |[Serializable]
               A |public class A<T> {
               A |  public int Plain { get; set; }
        A.Size() |  public int Size {
        A.Size() |    get { return 1; }
        A.Size() |  }
       A.Twice() |  int Twice => Size * 2;
           A.A() |  A() {}
          A.~A() |  ~A() {}
           A.M() |  /// <summary>Why.</summary>
           A.M() |  [Fact]
           A.M() |  async Task M<U>() { void Local() {} }
      A.this[]() |  int this[int i] => i;
   A.operator+() |  public static A operator +(A a, A b) => a;
A.operator int() |  public static implicit operator int(A a) => 1;
             A.R |  record R(int X);
               A |}
                 |}
""",
    "a.rb": """
                               |require "a"
                             M |module M
                         M.A.B |  class A::B < C
                         M.A.B |    attr_reader :x
                   M.A.B.ok?() |    # Why.
                   M.A.B.ok?() |    def ok?
                   M.A.B.ok?() |      each(:x) { |y| y }
                   M.A.B.ok?() |    end
                  M.A.B.make() |    def self.make = new
                         M.A.B |    class << self
                    M.A.B.x=() |      private def x=(v); end
                         M.A.B |    end
                         M.A.B |  end
                             M |end
                   describe(A) |RSpec.describe A do
          describe(A).let(a)() |  let(:a) { A.new }
        describe(A).context(c) |  context 'c' do
describe(A).context(c).it(t)() |    xit "t" do
describe(A).context(c).it(t)() |    end
        describe(A).context(c) |  end
                   describe(A) |end
                               |items.each do |item| use(item) end
""",
    "a.php": """
      |<?php
      |namespace App;
  f() |function &f(int $x): int { return fn() => 1; }
    A |#[Entity]
    A |final class A extends B {
    A |    private int $x = 1;
A.m() |    /** Why. */
A.m() |    #[Route('/')]
A.m() |    public static function m() {
A.m() |    }
    A |}
    T |trait T {
T.n() |    abstract function n();
    T |}
      |?>
      |<p>text</p>
""",
    "a.kt": """
                  |package a
     List.shout() |fun <T> List<T>.shout(): String = "a"
                A |@Serializable
                A |data class A(val x: Int) {
         A.init() |    init { check(x > 0) }
  A.constructor() |    constructor() : this(1)
                A |    val size: Int
     A.size.get() |        get() = x
     A.half.get() |    val half get() = x / 2
     A.adds two() |    /** Why. */
     A.adds two() |    @Test
     A.adds two() |    suspend fun `adds two`() {
     A.adds two() |        fun local() {}
     A.adds two() |    }
      A.Companion |    companion object {
 A.Companion.of() |        fun of(): A = A()
      A.Companion |    }
                A |}
                O |object O {
            O.m() |    fun m() {}
                O |}
""",
}


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_line_belongs_to_its_enclosing_definition(path, newline):
    source = parse_labelled_source(CASES[path])
    outline = parse_source(path, newline.join(source.code_lines) + newline)
    assert list_line_labels(outline) == source.labels


@pytest.mark.parametrize("header", ["class EXPORT A {", "namespace a VISIBLE(default) {"])
def test_a_container_with_a_macro_is_not_parsed_as_a_function(header):
    outline = parse_source("a.h", f"{header}\nint f() {{ return 1; }}\nint g() {{ return 2; }}\n}};\n")
    assert [region.line_indexes for region in outline.regions if region.is_function] == [
        range(1, 2),
        range(2, 3),
    ]


@pytest.mark.parametrize("path", CASES)
@given(data=st.data())
def test_regions_partition_the_lines_of_invalid_code(path, data):
    code_lines = parse_labelled_source(CASES[path]).code_lines
    fragments = st.sampled_from(code_lines) | st.text("{}()\"'#/*<:& é", max_size=3)
    terminated_fragments = st.tuples(fragments, st.sampled_from("\n\n ")).map("".join)
    text = "".join(data.draw(st.lists(terminated_fragments, max_size=25)))
    assert list_line_indexes(parse_source(path, text)) == list(range(len(split_lines(text))))
